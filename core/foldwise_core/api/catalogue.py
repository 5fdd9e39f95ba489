"""The models, metrics and figures that there are to choose from."""

from foldwise_core.jobs.catalogue import FIGURES, JOBS, job_of
from foldwise_core.jobs.job import Job
from foldwise_core.models.catalogue import changed_settings, get_model, model_keys, model_title
from foldwise_core.models.spec import Hyperparameter
from foldwise_core.scoring.metrics.catalogue import METRICS

__all__ = [
    "FIGURES",
    "JOBS",
    "METRICS",
    "Hyperparameter",
    "Job",
    "changed_settings",
    "get_model",
    "job_of",
    "model_keys",
    "model_title",
]
