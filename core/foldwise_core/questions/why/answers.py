"""Why? The three main drivers or, for clusters, what the largest ones are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.cluster_names import cluster_names
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.quality.answers import how_good
from foldwise_core.questions.why.drivers import Driver
from foldwise_core.questions.why.explanation import (
    Explanation,
    Relation,
    cluster_profiles,
    explanation_of,
)
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.wording import join_words, quote, shorten

MAIN = 3
_PLACES = ("matters most to the model", "comes second", "comes third")
_MOST_COMPANIONS = 30
_RELATIONS: dict[Relation, tuple[str, str]] = {
    "opposed": ("goes with it, but pulls the other way", "go with it, but pull the other way"),
    "alike": ("says much the same", "say much the same"),
    "mirrored": ("says much the same in reverse", "say much the same in reverse"),
}


def main_drivers(analysis: Analysis) -> Iterator[Answer]:
    model = analysis.chosen
    if model is None:
        return
    why = explanation_of(analysis, model)
    if not why.drivers:
        yield Answer(
            question=Heading.WHY,
            level="unknown",
            headline="The drivers have not been measured yet",
            text="Opening the page Why? measures them, and so does the option --explain.",
            in_brief=False,
        )
    elif not why.clear_drivers:
        yield Answer(
            question=Heading.WHY,
            level="unknown",
            headline="No column clearly drives the outcome",
            text=f"Shuffling a column harms {analysis.title(model)} no more than chance could. "
            f"More {analysis.noun.many} may show a driver that these cannot.",
            figures=("main_drivers",),
        )
    clear = why.clear_drivers
    for index, driver in enumerate(clear[:MAIN]):
        column = driver.columns[0]
        name, doubt = quote(column, 30), _doubt(analysis, driver)
        # An order is claimed only where the next driver falls outside this one's interval.
        ordered = all(a.low > b.value for a, b in pairwise(clear[: index + 2]))
        output = why.telling_output(column)
        parts = [why.sentence(column, output), *_companions(why, driver, output)]
        if doubt:
            parts.append(doubt)
        elif not index:
            parts.append("This is a pattern, not proof of a cause.")
        yield Answer(
            question=Heading.WHY,
            level="caution" if doubt else "unknown",
            headline=f"{name} {_PLACES[index] if ordered else 'is a main driver'}",
            text=" ".join(parts),
            numbers={"value": driver.value, "low": driver.low, "high": driver.high},
            figures=("main_drivers", "effect"),
        )


def _companions(why: Explanation, driver: Driver, output: int) -> Iterator[str]:
    """What the driver's other columns do."""
    column, *others = driver.columns
    relations = [why.relation(column, other, output) for other in others[:_MOST_COMPANIONS]]
    for relation, (one, several) in _RELATIONS.items():
        if names := [
            shorten(o, 30) for o, its in zip(others, relations, strict=False) if its == relation
        ]:
            named = join_words(names, 2 if len(names) == 2 else 1)
            yield f"{named} {one if len(names) == 1 else several}."


def _doubt(analysis: Analysis, driver: Driver) -> str:
    named = (f for f in analysis.findings if f.level != "note" and f.column in driver.columns)
    if any("leak" in finding.code for finding in named):
        return "It may give the answer away: see Can I trust it?"
    if analysis.serious:
        return "It may not hold: see Can I trust it?"
    return ""


def largest_clusters(analysis: Analysis) -> Iterator[Answer]:
    model = analysis.chosen
    if model is None:
        return
    names = cluster_names(analysis, model)
    clusters = [profile for profile in cluster_profiles(analysis, model) if profile.number >= 0]
    # Any split of the rows can be described, so a description is only as good as the clusters.
    sound = how_good(analysis).level == "good"
    doubt = "" if sound else " The clusters themselves are in doubt: see How good?"
    for profile in clusters[:MAIN]:
        share = format_percent(profile.share)
        yield Answer(
            question=Heading.WHY,
            level="unknown" if sound else "caution",
            headline=f"{names[profile.number]}: {analysis.noun.count(profile.rows)} ({share})",
            text=f"{'; '.join(profile.traits[:2]) or profile.description}."
            + (doubt if profile is clusters[0] else ""),
            numbers={"rows": profile.rows, "share": profile.share},
            figures=("cluster_profile", "cluster_groups"),
        )
