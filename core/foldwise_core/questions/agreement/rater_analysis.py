"""The analysis of raters' labels, where nobody is the truth and there is no model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise_core.analysis.base import BaseAnalysis, Overview
from foldwise_core.analysis.question import Question
from foldwise_core.findings import Finding
from foldwise_core.questions.agreement.coefficients import (
    Coefficient,
    ItemBootstrap,
    RaterTrial,
    overall_agreement,
    pair_agreement,
    try_rater,
    vote_counts,
)
from foldwise_core.questions.agreement.consensus import Consensus, find_consensus
from foldwise_core.results import Results
from foldwise_core.study.terms import row_noun
from foldwise_core.wording import Noun, pluralise, quote

MOST_PAIRED = 20  # raters; of more, only the busiest are compared one with another
COEFFICIENTS = {
    "observed": "Observed agreement",
    "cohen_kappa": "Cohen's kappa",
    "quadratic_kappa": "Quadratic kappa",
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha": "Krippendorff's alpha",
    "icc": "Intraclass correlation",
}


def format_coefficient(found: Coefficient) -> str:
    if np.isnan(found.value):
        return "undefined"
    return f"{found.value:.2f} ({found.low:.2f} to {found.high:.2f})"


class RaterAnalysis(BaseAnalysis):
    """The rater on trial counts in every agreement of all raters, but never in the consensus."""

    def __init__(
        self, results: Results, checked: Sequence[Finding] = (), questions: Sequence[Question] = ()
    ) -> None:
        super().__init__(results, checked, questions)
        assert self.study.ratings is not None
        self.ratings, asked = self.study.ratings, results.recipe.judging
        self.on_trial = asked.on_trial if asked.on_trial in self.ratings.raters else None
        self.order = asked.order if set(self.ratings.labels) <= set(asked.order) else ()

    def _still_open(self, checked: Iterable[Finding]) -> Iterable[Finding]:
        settled = ("ordered_classes", "rated_amounts") if self.order else ()
        return (finding for finding in checked if finding.code not in settled)

    @cached_property
    def overview(self) -> Overview:
        return Overview(score=self.summary_score)

    @cached_property
    def noun(self) -> Noun:
        known = row_noun(self.study)
        return Noun.of("item") if known == Noun() else known

    @property
    def size(self) -> str:
        return self.noun.count(len(self.ratings.rows))

    @cached_property
    def rated_twice(self) -> int:
        """How many items could be disputed at all."""
        return int(((self.ratings.codes >= 0).sum(axis=1) > 1).sum())

    @property
    def rated_once(self) -> str:
        """A sentence on the items that nobody could dispute, if there are any."""
        if self.rated_twice == len(self.ratings.rows):
            return ""
        kind = "labels" if self.ratings.amounts is None else "marks"
        return f"Only {self.rated_twice:,} of the {self.size} have two {kind} or more."

    def codes_of(self, rater: str) -> np.ndarray:
        return self.ratings.codes[:, self.ratings.raters.index(rater)]

    def quote_rater(self, rater: str) -> str:
        return quote(rater, 24, self.ratings.raters)

    def votes_without(self, rater: str | None) -> sparse.csr_matrix:
        """Items by labels."""
        if rater is None:
            return self._votes
        votes = self._votes - vote_counts(self.codes_of(rater)[:, None], len(self.ratings.labels))
        votes.eliminate_zeros()
        return votes

    @cached_property
    def paired_raters(self) -> tuple[str, ...]:
        raters, given = self.ratings.raters, (self.ratings.codes >= 0).sum(axis=0)
        busiest = {raters[index] for index in np.argsort(-given, kind="stable")[:MOST_PAIRED]}
        return tuple(name for name in raters if name in busiest or name == self.on_trial)

    @cached_property
    def overall(self) -> dict[str, Coefficient]:
        return overall_agreement(self._bootstrap, self._votes, self._steps)

    @cached_property
    def among_others(self) -> dict[str, Coefficient] | None:
        """Without the rater on trial. None where no item has two other labels."""
        votes = self.votes_without(self.on_trial)
        return (
            overall_agreement(self._bootstrap, votes, self._steps)
            if votes.sum(axis=1).max() > 1
            else None
        )

    @cached_property
    def by_pair(self) -> dict[tuple[str, str], dict[str, Coefficient]]:
        size, codes = len(self.ratings.labels), self.codes_of
        return {
            (a, b): pair_agreement(self._bootstrap, codes(a), codes(b), size, self._steps)
            for a, b in combinations(self.paired_raters, 2)
        }

    def trial_of(self, rater: str) -> RaterTrial | None:
        return self.cached(
            ("trial", rater),
            lambda: try_rater(self._bootstrap, self.codes_of(rater), self.votes_without(rater)),
        )

    @cached_property
    def consensus(self) -> Consensus:
        return find_consensus(self.votes_without(self.on_trial))

    @cached_property
    def overruled(self) -> np.ndarray:
        """The items on which the rater on trial differs from the others' consensus."""
        if self.on_trial is None:
            return np.zeros(len(self.ratings.rows), dtype=bool)
        own, agreed = self.codes_of(self.on_trial), self.consensus.label
        return (own >= 0) & (agreed >= 0) & (own != agreed)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """agreement.csv."""
        rows = [
            (*pair, metric, found.value, found.low, found.high, self._note(metric, found, pair))
            for pair, by_metric in {("", ""): self.overall, **self.by_pair}.items()
            for metric, found in by_metric.items()
        ]
        return pd.DataFrame(
            rows, columns=["rater_a", "rater_b", "metric", "value", "low", "high", "note"]
        )

    @cached_property
    def summary_score(self) -> str:
        return f"Krippendorff's alpha {format_coefficient(self.overall['krippendorff_alpha'])}"

    def details(self) -> list[str]:
        overall, trial = self.overall, self.on_trial and self.trial_of(self.on_trial)
        sentences = [
            f"Over {pluralise(len(self.ratings.raters), 'rater')} and "
            f"{pluralise(overall['observed'].items, 'item')}, observed agreement is "
            f"{format_coefficient(overall['observed'])}, Fleiss' kappa "
            f"{format_coefficient(overall['fleiss_kappa'])} and {'ordinal ' if self.order else ''}"
            f"{self.summary_score}."
        ]
        if self.on_trial and trial:
            sentences.append(
                f"{self.quote_rater(self.on_trial)} has kappa {format_coefficient(trial.kappa)} "
                f"with the others, who have {format_coefficient(trial.others_kappa)} among "
                f"themselves: a difference of {format_coefficient(trial.difference)}."
            )
        return sentences

    def _note(self, metric: str, found: Coefficient, pair: tuple[str, str]) -> str:
        if not found.items:
            return "They rated no item in common."
        if np.isnan(found.value):
            return "Only one label was ever given, so chance alone explains the agreement."
        notes = [f"On {pluralise(found.items, 'item')}."]
        if metric == "krippendorff_alpha":
            notes.append("Ordinal." if self.order else "Nominal.")
        elif metric == "fleiss_kappa" and (self.ratings.codes < 0).any():
            notes.append("Generalised to allow for gaps.")
        elif metric == "observed" and not any(pair) and len(self.ratings.raters) > MOST_PAIRED:
            notes.append(f"Pairs are listed for the {MOST_PAIRED} busiest raters.")
        return " ".join(notes)

    @cached_property
    def _votes(self) -> sparse.csr_matrix:
        return vote_counts(self.ratings.codes, len(self.ratings.labels))

    @cached_property
    def _bootstrap(self) -> ItemBootstrap:
        return ItemBootstrap(len(self.ratings.rows))

    @cached_property
    def _steps(self) -> np.ndarray | None:
        if len(self.order) < 2:
            return None
        return np.array([*map(self.order.index, self.ratings.labels)]) / (len(self.order) - 1)
