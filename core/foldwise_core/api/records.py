"""The engine's records that a front end holds and reads."""

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Verdict
from foldwise_core.data.table import Column, ImportOptions, Table
from foldwise_core.project.evaluation import Evaluation
from foldwise_core.project.project import Project, RunRecord, Setup
from foldwise_core.results import Results
from foldwise_core.study.study import Study

__all__ = [
    "Analysis",
    "Column",
    "Evaluation",
    "ImportOptions",
    "Project",
    "Results",
    "RunRecord",
    "Setup",
    "Study",
    "Table",
    "Verdict",
]
