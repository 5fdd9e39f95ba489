"""The forecast in a sentence, how it stands against its rivals, and where it fails."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import floor, log10

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.findings import Finding
from foldwise_core.models.forecasting.catalogue import BLEND
from foldwise_core.questions.forecast.backtest import BackTest, RivalStanding, backtest_of
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.questions.trust.answers import can_it_be_trusted
from foldwise_core.scoring.estimates import Estimate, estimate_mean
from foldwise_core.scoring.format_scores import format_number, format_percent
from foldwise_core.study.series.names import is_plural
from foldwise_core.wording import join_words, quote

_FEWEST_RANGES = 20
_DOUBTFUL = 0.8
_NARROW = 0.85  # a 90% range that clearly holds less often than this


def whats_next(run: ForecastAnalysis) -> Answer:
    if run.chosen is None:
        return Answer(Heading.QUALITY, "unknown", "Testing" if run.running else "No forecast")
    tests, (_, _, *ends) = backtest_of(run), run.table("overall").iloc[0]
    panel, stands = tests.panel, tests.standing(run.model)
    unit, lap = panel.timeline.unit, panel.timeline.lap_name(panel.horizon)
    span = f"the next {unit.count(panel.horizon)}"
    if panel.horizon == 1 or lap == "week":
        span = f"the next {lap or unit.name}"
    when = "Next week" if span == "the next week" else f"In {span}"
    if panel.last_cut:
        start = run.table("overall")["date"].iloc[1]
        length = unit.count(panel.horizon).removeprefix("1 ")
        when = f"In the {length} from {start.day} {start:%B}"
    predicted, low, high = map(run.money, _rounded(*ends))
    what = f"about {predicted} in {quote(run.target)}"
    if not panel.adds_up:
        averaged = panel.horizon > 1 or stands.series > 1
        what = f"{quote(run.target)} {'averages' if averaged else 'is'} about {predicted}"
    elif is_plural(run.target) and not run.currency:
        what = f"about {predicted} {run.target.lower() if run.target.istitle() else run.target}"
    over = f" over {stands.series:,} series" if stands.series > 1 else ""
    answer = _judged(run, tests, f"In past {'weeks' if when == 'Next week' else 'tests'} it was")
    inputs = join_words(map(quote, panel.input_columns), 3)
    figures = (
        KeyFigure(f"{when}, {'in all' if panel.adds_up else 'on average'}", predicted),
        KeyFigure("Likely range", f"{low} to {high}", "9 times in 10"),
        KeyFigure(f"Usual error for one {unit.name}", tests.say(stands.error), "in past tests"),
    )
    answer = replace(
        answer,
        level="caution"
        if run.results.state == "stopped" and answer.level == "good"
        else answer.level,
        headline=f"{when}, {what}{over} ({low} to {high})",
        numbers=answer.numbers | dict(zip(("predicted", "low", "high"), ends, strict=True)),
        figures=("forecast",),
        assumptions=(f"It counts on the future {inputs} in the file.",) if inputs else (),
        decision=Decision(f"The forecast of {quote(run.target)}", figures),
    )
    return replace(answer, level="unknown").after("So far: ") if run.running else answer


def _rounded(predicted: float, low: float, high: float) -> list[str]:
    """To three digits, or to as many as tell the ends of the range apart."""
    size = max(abs(low), abs(high)) if abs(predicted) < 1e-3 * (high - low) else abs(predicted)
    size = min(size, 30 * (high - low)) if high - low > 1e-6 * size else size
    decimals = 2 - floor(log10(size)) if size else 0
    return [f"{round(x, decimals) + 0:,.{max(decimals, 0)}f}" for x in (predicted, low, high)]


def _judged(run: Analysis, tests: BackTest, start: str) -> Answer:
    """The level and the words that both kinds of forecast share."""
    stands, unit = tests.standing(run.model), tests.panel.timeline.unit.name
    rival, each = tests.rival_words(stands.rivals), f"a{'n' if unit == 'hour' else ''} {unit}"
    text = [
        f"{start} off by {tests.say(stands.error)} {each}; {rival} was off by "
        f"{tests.say(stands.rival_error)}."
    ]
    if stands.series > 1:
        text.append(f"It did better in {stands.wins:,} of {stands.series:,} series.")
    if stands.lead == "small":
        text.append("That is a small gain.")
    elif stands.lead == "unclear":
        text.append("The gap may be luck.")
    if stands.biased:
        text.append(f"It ran {_bias_words(tests, stands)}.")
    doubted = any(f.doubts_score or f.level == "serious" or f.question for f in run.findings)
    level: AnswerLevel = "bad" if stands.lead == "behind" else "caution"
    if stands.lead == "clear" and not (stands.biased or doubted):
        level = "good"
    return Answer(
        question=Heading.QUALITY,
        level=level,
        headline="",
        text=" ".join(text),
        numbers={"error": stands.error, "rival_error": stands.rival_error},
        detail=" ".join(
            f"{run.title(name)}: MAE {format_number(tests.errors(name).mean())}."
            for name in dict.fromkeys((run.model, *tests.rivals))
        ),
    )


def _bias_words(tests: BackTest, stands: RivalStanding) -> str:
    bias = float(stands.bias.value[0])
    return f"{tests.say(abs(bias))} too {'high' if bias > 0 else 'low'}"


def how_good_elsewhere(run: Analysis) -> Answer:
    tests = backtest_of(run)
    stands, answer = tests.standing(run.model), _judged(run, tests, "It was")
    how = {"behind": "Worse", "unclear": "Not clearly better"}.get(stands.lead, "Better")
    answer = replace(
        answer,
        level="bad" if stands.lead == "unclear" else answer.level,
        headline=f"{how} than {tests.rival_words(stands.rivals)}",
        figures=("past_tests",),
        findings=tuple(filter(None, [run.found("no_better_than_last_value")])),
    )
    if answer.level == "good" and run.found("no_better_than_baseline"):
        text = f"{answer.text} Always saying the average does about as well."
        return replace(answer, level="caution", text=text)
    return answer


def no_better_than_rivals(run: Analysis) -> Iterator[Finding]:
    tests, options = backtest_of(run), run.study.recipe.forecast
    if (stands := tests.standing(run.model)).lead in ("behind", "unclear") and options:
        assumed = not (options.horizon or options.lead)
        yield Finding(
            code="no_better_than_last_value",
            level="warning",
            seen=f"{run.title(run.model)} is {'no' if stands.lead == 'behind' else 'not clearly'} "
            f"better than {tests.rival_words(stands.rivals)}.",
            why="A series is easy to follow, so beating the average proves little.",
            advice="If the forecast was made further ahead, say how far: the rivals then know less."
            if assumed
            else "Repeating the past costs nothing.",
        )


def does_it_lean(run: Analysis) -> Iterator[Answer]:
    tests = backtest_of(run)
    stands = tests.standing(run.model)
    low, high = (
        f"{tests.say(abs(end))} too {'high' if end > 0 else 'low'}"
        for end in (float(stands.bias.low[0]), float(stands.bias.high[0]))
    )
    clear = stands.bias.low[0] > 0 or stands.bias.high[0] < 0
    yield Answer(
        question=Heading.FAILURE,
        level="caution" if stands.biased else "unknown" if clear else "good",
        headline=f"It runs {_bias_words(tests, stands)}" if clear else "It shows no clear bias",
        text=f"On average it is likely between {low} and {high}.",
        numbers={"bias": float(stands.bias.value[0])},
        in_brief=bool(run.study.recipe.given),
    )


def where_it_fails(run: Analysis) -> Iterator[Answer]:
    tests = backtest_of(run)
    errors, unit = tests.errors(run.model), tests.panel.timeline.unit
    if (stands := tests.standing(run.model)).series > 1:
        gaps = tests.by_series(errors) - tests.by_series(tests.rival_errors)
        worst = [at for at in np.argsort(-gaps) if gaps[at] > 0 and not tests.few_people[at]]
        names = join_words((quote(tests.names[at], 30) for at in worst[:3]), 3)
        lost = stands.series - stands.wins
        yield Answer(
            question=Heading.FAILURE,
            level="caution" if lost > stands.series / 2 else "unknown" if lost else "good",
            headline=f"It did not beat repeating the past in {lost:,} of {stands.series:,} series"
            if lost
            else "It beat repeating the past in every series",
            text=f"It lost most in {names}. In one series, that can be luck." if names else "",
            figures=("series_errors",),
        )
    first, last = int(tests.step.min()), int(tests.step.max())
    if last > first:
        by_step = tests.average(errors, tests.step).value
        yield Answer(
            question=Heading.FAILURE,
            level="unknown",
            headline=f"It was off by {tests.say(by_step[first])} at {unit.count(first)} ahead",
            text=f"At {unit.count(last)} ahead, it was off by {tests.say(by_step[last])}.",
            figures=("step_errors",),
            in_brief=False,
        )


def _ranges_held(run: ForecastAnalysis) -> Estimate | None:
    """How often the ranges that it would have given held."""
    if not run.finished:
        return None
    tests, (low, high) = backtest_of(run), run.table("ranges").to_numpy().T
    had = ~np.isnan(low)
    if len(np.unique(tests.period[had])) < _FEWEST_RANGES:
        return None
    return estimate_mean(
        ((low <= tests.actual) & (tests.actual <= high))[had], tests.design.take(had)
    )


def narrow_ranges(run: ForecastAnalysis) -> Iterator[Finding]:
    if (held := _ranges_held(run)) and held.high[0] < _NARROW:
        yield Finding(
            code="narrow_ranges",
            level="warning",
            seen=f"The 90% ranges held in only {format_percent(held.value[0])} of past tests.",
            why="Earlier errors understated later ones.",
            advice="Allow for more than the range shows.",
            doubts_score=True,
        )


def can_forecast_be_trusted(run: ForecastAnalysis) -> Answer:
    answer = can_it_be_trusted(run)
    if answer.level != "good":
        return answer
    text = "There were too few tests to check its ranges."
    if held := _ranges_held(run):
        text = f"In past tests, its 90% ranges held {format_percent(held.value[0])} of the time."
        if held.value[0] < _DOUBTFUL:
            answer = replace(answer, level="caution", headline="Its ranges may be too narrow")
    return replace(answer, text=f"{text} It cannot foresee what has never happened before.")


def which_forecaster(run: ForecastAnalysis) -> Answer:
    if not run.finished:
        text = "Models are compared when the run ends." if run.running else ""
        return Answer(Heading.MODEL, "unknown", "Too early to say", text)
    tests, best = backtest_of(run), run.ranked[0]
    if run.model != BLEND:
        text = f"The blend was off by {tests.say(tests.standing(BLEND).error)}."
        return Answer(Heading.MODEL, "unknown", f"{run.title(run.model)} is in use", text)
    text = "It mixes the others, and leans on those that did better in earlier tests."
    if any(pair.clear and (pair.model_a, pair.model_b) == (best, BLEND) for pair in run.pairs):
        error = tests.say(tests.standing(best).error)
        text = f"{run.title(best)} did clearly better, at {error}. Choose it under Model."
        return Answer(Heading.MODEL, "caution", "The blend is in use", text, in_brief=False)
    return Answer(Heading.MODEL, "good", "Use the blend", text, in_brief=False)
