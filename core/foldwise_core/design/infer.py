"""Infer the Design: act on what the table shows, until it shows nothing more."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from foldwise_core.design import signs
from foldwise_core.design.context import CheckContext
from foldwise_core.design.probe import probe
from foldwise_core.design.rules import LEAKS, RULES, acted_on, columns_of, left_open
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import Recipe
from foldwise_core.splitting.splits import make_splits
from foldwise_core.study.build import make_study
from foldwise_core.study.design import Inference
from foldwise_core.study.study import Data, Study

Check = Callable[[Study], Iterable[Finding]]
_MOST_ROUNDS = 12
_FEWEST_PROBED = 50  # rows
# A leak would prop up the score of any split, so it goes first. The vaguest sign goes last.
_SIGNS = (signs.possible_leak, signs.time_order, signs.near_copies, signs.row_order)


def infer_design(data: Data, asked: Recipe, check: Check) -> tuple[Study, list[Finding]]:
    """The study that will really be run, and what the checks still find in it."""
    inference = _Inferring(make_study(data, asked))
    found = inference.act_on_findings(check)
    study = inference.study
    trains = study.recipe.trains and study.task.has_folds and study.inputs
    if trains and len(study.rows) >= _FEWEST_PROBED:
        for find in _SIGNS:
            if inference.probe_sign(find):
                found = inference.act_on_findings(check)
    study = inference.study
    design = replace(study.design, inferred=tuple(inference.made))
    return replace(study, design=design, original=asked), found


class _Inferring:
    """A study that is changed step by step, and the record of the steps."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.made: list[Inference] = []
        self._tried: set[tuple[str, str]] = set()

    def act_on_findings(self, check: Check) -> list[Finding]:
        found = list(check(self.study))
        for _ in range(_MOST_ROUNDS):
            waiting = [f for f in found if f.fix and f.code in RULES and self._is_new(f)]
            if not waiting:
                break
            before, stage = self.study, min(RULES[finding.code].stage for finding in waiting)
            for finding in (f for f in waiting if RULES[f.code].stage == stage):
                self._tried.add((finding.code, finding.seen))
                self._act_on(finding)
            if self.study is not before:
                found = list(check(self.study))
        return found

    def probe_sign(self, find: Callable[[CheckContext], signs.Sign | None]) -> bool:
        """Whether the study was changed."""
        if any(each.source == "given" for each in self.made):
            return False  # the score is in doubt already, and that would prop up any other
        context = CheckContext(self.study)
        leaks = (each.finding for each in self.made if each.finding.code in LEAKS)
        context.explained.update(name for finding in leaks for name in columns_of(finding))
        sign = find(context)
        if sign is None or sign.code in self.study.recipe.overruled or not probe(sign, self.study):
            return False
        finding = sign.finding()
        if not RULES[sign.code].applies(self.study, finding):
            self.made.append(left_open(finding))
        elif (cautious := self._after(sign.fix)) is not None:
            self.study = cautious
            self.made.append(acted_on(finding))
            return True
        return False

    def _is_new(self, finding: Finding) -> bool:
        return (finding.code, finding.seen) not in self._tried

    def _act_on(self, finding: Finding) -> None:
        rule = RULES[finding.code]
        assert finding.fix is not None
        if not rule.applies(self.study, finding):
            if finding.code in LEAKS:
                self.made.append(left_open(finding))
            return
        fix, recipe = rule.fix or finding.fix, self.study.recipe
        if recipe.fold_column and not any(e.finding.code == "fold_column" for e in self.made):
            # The user's own folds stay, and then keep a tested subject out of training.
            kept = {k: v for k, v in fix.settings.items() if k not in ("split", "fold_column")}
            fix = replace(fix, settings=kept, ignore=tuple(set(fix.ignore) - {recipe.fold_column}))
        if (changed := self._after(fix)) is None:
            return
        if recipe.fold_column and not changed.recipe.fold_column:
            self.made = [each for each in self.made if each.finding.code != "fold_column"]
        self.study = changed
        self.made.append(acted_on(finding))

    def _after(self, fix: Fix) -> Study | None:
        """None where the fix would leave nothing to train on or to test."""
        try:
            study = make_study(self.study.data, fix.applied_to(self.study.recipe))
            if study.recipe.trains and fix.settings:
                make_splits(study)
        except UserError:
            return None
        return study
