"""Can the probabilities be taken at face value?"""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, AnswerLevel, Heading
from foldwise_core.questions.trust.calibration import CalibrationState
from foldwise_core.questions.trust.probability_checks import (
    calibration_report,
    describe_calibration,
)
from foldwise_core.scoring.format_scores import format_rate

_STATES: dict[CalibrationState, tuple[AnswerLevel, str]] = {
    "off": ("caution", "Do not take the probabilities at face value"),
    "close": ("good", "The probabilities hold in this test"),
    "unknown": ("unknown", "The probabilities are unproven"),
}


def do_probabilities_hold(run: Analysis) -> Iterator[Answer]:
    model = run.model
    report = calibration_report(run, model) if model in run.candidates else None
    if report is None:
        return
    level, headline = _STATES[report.state]
    text = describe_calibration(run, model, report)
    if report.state == "off":  # the finding beside it says what was seen
        stated, observed = map(format_rate, report.example)
        name = run.quote_class(str(run.scoring.positive))
        where = "" if run.scoring.prevalence is None else " in the real world"
        text = (
            f"Of the {run.noun.many} given about {stated}, {observed} are {name}{where}. As they "
            f"stand, use the probabilities only to put {run.noun.many} in order."
        )
    elif level == "good" and (run.serious or _sampled_by_class(run)):
        level, text = "unknown", f"{text} That may not last in real use."
    yield Answer(
        question=Heading.TRUST,
        level=level,
        headline=headline,
        text=text,
        numbers={"expected_share": report.stated, "observed_share": report.observed},
        figures=("calibration",),
        in_brief=False,  # where they are off, the finding is there
    )


def _sampled_by_class(run: Analysis) -> bool:
    return run.scoring.balancing == "sampled" and run.scoring.prevalence is None
