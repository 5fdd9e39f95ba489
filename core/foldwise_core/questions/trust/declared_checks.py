"""What follows from the user's answers to the questions that no table can answer."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.findings import Finding


def balanced_classes(run: Leaderboard) -> Iterator[Finding]:
    scoring, positive = run.scoring, run.quote_class(str(run.scoring.positive))
    if scoring.balancing == "added":
        yield Finding(
            code="balanced_classes",
            level="serious",
            seen="Rows were copied or made up to balance the classes, and the score counts them.",
            why="They resemble the rows that they were made from, so a model can seem to predict "
            "what it has only memorised.",
            advice="Open the file as it was before they were added.",
        )
    elif scoring.balancing == "sampled" and scoring.prevalence is None:
        yield Finding(
            code="balanced_classes",
            level="warning",
            seen=f"Rows were sampled by class, and the real share of {positive} is not given.",
            why="Precision, accuracy and the probabilities hold only for this sample's mix. "
            "Recall and ROC AUC do not depend on it.",
            advice="Give the real share, to see how many flags would be right.",
        )


def picked_inputs(run: Leaderboard) -> Iterator[Finding]:
    if run.scoring.inputs_picked:
        yield Finding(
            code="picked_inputs",
            level="serious",
            seen="The inputs were picked by looking at the rows that also test the model.",
            why="Among many columns some match the outcome by luck, and testing on the same rows "
            "cannot show that. The score may be far too high.",
            advice="Test on rows that had no part in the picking."
            if run.results.recipe.given
            else "Open a file with every candidate column and set Best inputs under More options, "
            "which picks within each fold. Or test on rows that had no part in the picking.",
        )
