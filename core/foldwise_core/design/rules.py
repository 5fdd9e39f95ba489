"""What Foldwise does about each kind of finding, unasked, and how the user takes that back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import Rename
from foldwise_core.study.design import Inference
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, quote

SEPARATE = ("repeated_subjects", "duplicates", "near_copies", "time_order", "row_order")
LEAKS = ("leak", "spelt_out", "possible_leak")


@dataclass(frozen=True)
class InferenceRule:
    """The rules of one stage are applied together, and then the table is checked afresh."""

    stage: int
    clause: str  # for a split, the reason for it; else what is done. {} names the columns
    undo: str  # the label of the choice that overrules it
    field: str = "overruled"  # of the recipe: it takes the code, or else the columns
    done: str = ""  # for a split, what is done
    question: str = ""  # where the table does not prove it
    applies: Callable[[Study, Finding], bool] = lambda study, finding: True
    fix: Fix | None = None  # in place of the finding's own


def _chooses_split(study: Study, finding: Finding) -> bool:
    return study.recipe.trains and study.recipe.chooses_split


def _leaves_an_input(study: Study, finding: Finding) -> bool:
    return finding.fix is not None and bool(set(study.inputs) - set(finding.fix.ignore))


_SEPARATE = "Treat the rows as separate cases"
_LEAK = InferenceRule(
    stage=4,
    clause="leaves out {}, which may be known too late",
    undo="Use {} as known in time",
    field="known",
    question="Would you have {} when predicting",
    applies=_leaves_an_input,
)
RULES = {
    "missing_code": InferenceRule(
        0, "counts a code in {} as missing", "Keep {} as written", "as_written"
    ),
    "similar_labels": InferenceRule(
        0, "merges the spellings in {}", "Keep {} as written", "as_written"
    ),
    "stacked_models": InferenceRule(
        stage=1,
        clause="compares the models that {} names",
        undo="Judge all rows as one model's",
        applies=lambda study, finding: bool(finding.fix and finding.fix.settings),
    ),
    "count_column": InferenceRule(
        1, "takes {} as the number of cases in a row", "Count each row once"
    ),
    "weight_column": InferenceRule(
        stage=1,
        clause="takes {} as sampling weights",
        undo="Do not take {} as sampling weights",
        field="known",
        applies=lambda study, finding: finding.level != "serious" and not finding.question,
    ),
    "weights_unused": InferenceRule(
        1, "leaves out {}, as groups are found without weights", "Use {} as an input", "known"
    ),
    "follow_up": InferenceRule(
        stage=1,
        clause="takes {} as the follow-up",
        undo="Do not take {} as the follow-up",
        field="known",
        applies=lambda study, finding: finding.level != "serious",
    ),
    "guessed_horizon": InferenceRule(2, "takes the horizon from the name {}", ""),
    "recent_outcomes": InferenceRule(
        stage=5,
        clause="leaves out the latest rows by {}, whose outcomes may not be in",
        undo="Keep the latest rows",
        field="as_written",
        question="Could the latest rows' outcomes still change",
    ),
    "train_test_column": InferenceRule(
        stage=1,
        clause="the file says so",
        undo="Do not split the rows by {}",
        done="tests on the rows that it marks",
        applies=lambda study, finding: not study.recipe.trains or study.recipe.chooses_split,
    ),
    "fold_column": InferenceRule(
        stage=2,
        clause="the file says so",
        undo="Do not take {} as the folds",
        done="tests on those folds",
        applies=_chooses_split,
    ),
    "id_column": InferenceRule(
        stage=2,
        clause="leaves out {}, as an ID",
        undo="Use {} as an input",
        field="known",
        applies=_leaves_an_input,
    ),
    "blank_column": InferenceRule(2, "leaves out {}, which is blank", "", applies=_leaves_an_input),
    "late_input": InferenceRule(2, "leaves out {}, as you said", "", applies=_leaves_an_input),
    "repeated_subjects": InferenceRule(
        stage=3,
        clause="{} repeats",
        undo=_SEPARATE,
        done="keeps each subject's rows together, in the test and in every range",
        applies=lambda study, finding: not study.recipe.group,
    ),
    "leak": _LEAK,
    "spelt_out": _LEAK,
    "duplicates": InferenceRule(
        stage=5,
        clause="keeps copies of a row together",
        undo=_SEPARATE,
        applies=lambda study, finding: finding.level != "note" and not study.recipe.copies_together,
        fix=Fix("Keep copies together", settings={"copies_together": True}),
    ),
    # These are signs, which a probe settles once nothing else is left.
    "near_copies": InferenceRule(6, "keeps near copies together", _SEPARATE),
    "possible_leak": _LEAK,
    "time_order": InferenceRule(
        stage=6,
        clause="shuffling them scores clearly too well",
        undo="Shuffle the rows",
        done="tests on later rows",
        question="Is the model meant for later rows",
        applies=_chooses_split,
    ),
    "row_order": InferenceRule(
        stage=6,
        clause="neighbouring rows are alike",
        undo="Shuffle the rows",
        done="tests on stretches of the file",
        question="Will new rows come from elsewhere, such as a later time",
        applies=_chooses_split,
    ),
}


def columns_of(finding: Finding) -> tuple[str, ...]:
    fix = finding.fix or Fix("")
    renamed = tuple(step.column for step in fix.steps if isinstance(step, Rename))
    return (
        fix.ignore
        if finding.code in (*LEAKS, "late_input", "blank_column")
        else renamed or (finding.column,)
    )


def acted_on(finding: Finding) -> Inference:
    """The record of a finding whose fix has been applied."""
    rule, (named, undo) = RULES[finding.code], _overruling(finding)
    clause = rule.clause.format(named)
    done = f"Foldwise {rule.done or clause}"
    if not rule.question:
        told = replace(finding, level="note", advice=f"{done}.", fix=None, done=True)
        return Inference(told, "proven", clause, bool(rule.done), undo)
    assert finding.fix is not None and undo is not None
    left_out = "the latest rows" if finding.code == "recent_outcomes" else named
    keep, give_up = ("No", "Yes") if finding.code in LEAKS else ("Yes", "No")
    told = replace(
        finding,
        level="warning",
        advice=f"Until you say, Foldwise {rule.done or f'leaves out {left_out}'}.",
        question=rule.question.format(named),
        choices=(_answer(keep, finding.fix), _answer(give_up, undo)),
    )
    return Inference(told, "cautious", clause, bool(rule.done), undo)


def left_open(finding: Finding) -> Inference:
    """The record of a finding whose fix would leave no input, or go against the user's split."""
    named, undo = _overruling(finding)
    told = replace(finding, doubts_score=True)
    if finding.code in LEAKS and undo is not None:
        told = replace(
            told,
            advice="Nothing else is left to learn from. If that is not known in time, the score "
            "means nothing.",
            fix=None,
            question=_LEAK.question.format(named),
            choices=(_answer("Yes", undo),),
        )
    return Inference(told, "given")


def _overruling(finding: Finding) -> tuple[str, Fix | None]:
    """The finding's columns in words, and the choice that takes the other reading."""
    rule, columns = RULES[finding.code], columns_of(finding)
    named = join_words((quote(name, 30, columns) for name in columns), 3)
    values: tuple[str, ...] = columns
    if rule.field == "overruled":
        values = (finding.code,)
        values = SEPARATE if rule.undo == _SEPARATE else values
        values = ("time_order", "row_order") if finding.code.endswith("_order") else values
    return named, Fix(rule.undo.format(named), extend={rule.field: values}) if rule.undo else None


def _answer(word: str, fix: Fix) -> Fix:
    return replace(fix, label=f"{word}: {fix.label[0].lower()}{fix.label[1:]}")
