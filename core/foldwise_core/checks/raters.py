"""What could mislead in raters' labels."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from foldwise_core.findings import Finding, Fix
from foldwise_core.study.ratings import MOST_LABELS, Ratings
from foldwise_core.study.scales import guess_order
from foldwise_core.wording import join_words, pluralise, quote

FEWEST_ITEMS = 30
_LONE_USES = 5  # of a label by its only user, before that is no slip
_LONE_SHARE = 0.05
_COPY_FROM = 100  # items


def check_ratings(ratings: Ratings) -> Iterator[Finding]:
    yield from _own_labels(ratings) if ratings.amounts is None else _amounts(ratings)
    yield from _copies(ratings)
    given = (ratings.codes >= 0).sum(axis=1)
    if (shared := int((given > 1).sum())) < FEWEST_ITEMS:
        seen = f"Only {pluralise(shared, 'item')} can be compared, so every figure is rough."
        yield Finding("few_rows", "warning", seen, advice="Have the raters label more items.")
    if alone := int((given == 1).sum()):
        seen = f"The agreement leaves out {pluralise(alone, 'item')} with only one label."
        yield Finding("rows_left_out", "note", seen)
    if ratings.unplaced:
        seen = f"Foldwise leaves out {pluralise(ratings.unplaced, 'label')} with no item or rater."
        yield Finding("rows_left_out", "warning", seen, advice="Fill those cells in.")
    if ratings.merged:
        groups = (" and ".join(map(quote, group[:2])) for group in ratings.merged[:3])
        seen = f"Spellings that differ only by case or spaces are one label: {'; '.join(groups)}."
        yield Finding("similar_labels", "note", seen)
    if ratings.amounts is None and (order := guess_order(ratings.labels, "rating")):
        yield Finding(
            code="ordered_classes",
            level="warning" if not all(map(str.isdecimal, order)) else "note",
            seen=f"The labels may have an order, from {quote(order[0])} to {quote(order[-1])}.",
            why="As they are judged now, one step apart is as bad as the two ends of the scale.",
            advice="If they are grades, judge by their order.",
            fix=Fix(label="Judge in this order", judging={"order": order}),
        )


def _amounts(ratings: Ratings) -> Iterator[Finding]:
    if len(ratings.labels) <= MOST_LABELS:
        yield Finding(
            code="rated_amounts",
            level="note",
            seen="The ratings are compared as amounts, so marks that are close nearly agree.",
            advice="If the numbers are codes for classes, change their columns' kind to category.",
        )


def _own_labels(ratings: Ratings) -> Iterator[Finding]:
    """A rater who writes Y where the others write Yes seems to disagree with them."""
    size = len(ratings.labels)
    uses = np.array([np.bincount(codes[codes >= 0], minlength=size) for codes in ratings.codes.T])
    lone = (uses > 0) & (np.count_nonzero(uses, axis=0) == 1)
    for rater, used, mine in zip(ratings.raters, uses, lone, strict=True):
        count = int(used[mine].sum())
        if count >= max(_LONE_USES, _LONE_SHARE * used.sum()):
            names = join_words((quote(ratings.labels[i], 30) for i in np.flatnonzero(mine)), 3)
            yield Finding(
                code="own_labels",
                level="serious" if count == used.sum() else "warning",
                seen=f"Only {quote(rater, 30)} ever writes {names}, in {count:,} of its "
                f"{pluralise(int(used.sum()), 'label')}.",
                why="Each of them counts as a disagreement.",
                advice="If it is another spelling of a label, merge the two. If it means no "
                "answer, make it missing. Both are under Reshape.",
                column=rater,
            )


def _copies(ratings: Ratings) -> Iterator[Finding]:
    """The same label on every item, while some other rater differs, suggests a copied column."""
    first_with: dict[bytes, str] = {}
    copies = []
    for rater, codes in zip(ratings.raters, ratings.codes.T, strict=True):
        original = first_with.setdefault(codes.tobytes(), rater)
        if original != rater and (codes >= 0).sum() >= _COPY_FROM:
            copies.append((original, rater))
    for original, rater in copies[:3] if len(first_with) > 1 else ():
        yield Finding(
            code="copied_rater",
            level="warning",
            seen=f"{quote(rater, 30)} and {quote(original, 30)} give the same label every time.",
            why="If one was copied from the other, the agreement is too high and its vote counts "
            "twice.",
            advice="If so, leave one out.",
            column=rater,
        )
