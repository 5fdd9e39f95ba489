"""Give the chosen model's clusters names of the user's own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.cluster_names import cluster_keys, cluster_names, default_name
from foldwise_core.api.projects import OpenProject
from foldwise_core.errors import UserError
from foldwise_core.results import Predictions
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise, quote

LONGEST_NAME = 60


def rename_clusters(analysis: Analysis, names: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    """The new `cluster_names`, from names by cluster number, counted from 1.

    An empty name brings the number back.
    """
    if analysis.study.task.has_folds or analysis.chosen is None:
        raise UserError("Only clusters can be named, and this run has none.")
    keys = cluster_keys(analysis.predictions(analysis.chosen))
    numbers = {str(cluster + 1): cluster for cluster in keys if cluster >= 0}
    shown = dict(cluster_names(analysis, analysis.chosen))
    for number, name in names.items():
        if (cluster := numbers.get(str(number).strip())) is None:
            raise UserError(
                f"There is no cluster {quote(number)}. This run has "
                f"{pluralise(len(numbers), 'cluster')}, numbered from 1."
            )
        shown[cluster] = " ".join(str(name).split()) or default_name(cluster)
        if len(shown[cluster]) > LONGEST_NAME:
            raise UserError(f"A cluster's name can have {LONGEST_NAME} letters. Shorten it.")
    taken = set()
    for name in shown.values():
        if name.casefold() in taken:
            raise UserError(f"Two clusters would be called {quote(name)}. Choose another name.")
        taken.add(name.casefold())
    others = [pair for pair in analysis.scoring.cluster_names if pair[0] not in keys.values()]
    return (*others, *((keys[n], name) for n, name in shown.items() if name != default_name(n)))


def with_cluster_names(opened: OpenProject, pairs: Sequence[str]) -> OpenProject:
    """Each pair reads "1=Loyal"."""
    if not pairs:
        return opened
    if lacking := [pair for pair in pairs if "=" not in pair]:
        raise UserError(f"Name a cluster as NUMBER=NAME, such as 1=Loyal, not {quote(lacking[0])}.")
    names = rename_clusters(opened.analysis, dict(pair.split("=", 1) for pair in pairs))
    setup = opened.project.setup
    setup = replace(setup, recipe=setup.recipe.with_scoring(cluster_names=names))
    return replace(opened, project=replace(opened.project, setup=setup))


def name_column(analysis: Analysis, new: Predictions) -> dict[str, object]:
    """Each new row's cluster, numbered as in the exported tables, and its name."""
    if analysis.study.task is not Task.CLUSTERING:
        return {}
    assert new.predicted is not None
    names = cluster_names(analysis, analysis.model)
    numbers = np.where(new.predicted < 0, "noise", (new.predicted + 1).astype(str)).astype(object)
    return {
        "predicted": numbers,
        "cluster": numbers,
        "name": [names.get(n) or default_name(n) for n in new.predicted.tolist()],
    }
