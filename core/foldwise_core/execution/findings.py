"""What the engine has to tell: samples, rows kept out of training, and fits that fell short."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from foldwise_core.findings import Finding, Fix
from foldwise_core.models.catalogue import get_model
from foldwise_core.preprocessing.sentences.encoder import MOST_TOKENS
from foldwise_core.preprocessing.sentences.store import open_model
from foldwise_core.recipe import ModelChoice
from foldwise_core.splitting.splits import drop_shared_subjects, split_constraints
from foldwise_core.study.study import Study
from foldwise_core.training.clustering import SEARCH_ROWS
from foldwise_core.training.jobs import FitResult
from foldwise_core.wording import pluralise, quote

_PATIENCE = ("steps", "epochs")  # the settings that let a fit go on for longer


def plan_findings(study: Study) -> list[Finding]:
    found = list(_cut_texts(study))
    shared = len(study.rows) - len(
        drop_shared_subjects(study.rows, study.test_rows, split_constraints(study))
    )
    if shared:
        seen = (
            f"Training leaves out {pluralise(shared, 'row')} whose subject is also in the test "
            "file."
        )
        found.append(Finding("shared_subjects", "note", seen, "They would flatter the score."))
    if study.task.has_folds:
        return found
    if study.recipe.select:
        seen = "Clustering used every input: without a target, none can be called the best."
        found.append(Finding("selection_unused", "note", seen, advice="Try PCA instead."))
    if len(study.rows) > SEARCH_ROWS:
        seen = (
            "The search for the number of clusters and the test of stability use a random sample "
            f"of at most {SEARCH_ROWS:,} rows."
        )
        found.append(Finding("sample", "note", seen))
    return found


def _cut_texts(study: Study) -> Iterator[Finding]:
    if study.recipe.text_model is None:
        return
    for name in study.text_inputs:
        texts = study.table[name].values.iloc[study.rows].dropna().tolist()
        if cut := open_model(study.recipe.text_model)[0].count_cut(texts):
            yield Finding(
                code="texts_cut",
                level="warning" if cut > len(texts) / 2 else "note",
                seen=f"In {quote(name)}, only the start of {pluralise(cut, 'long text')} (of "
                f"{len(texts):,}) is read for its meaning.",
                why=f"The text model takes {MOST_TOKENS} word pieces, about 200 English words. "
                "The words of the whole text still count.",
                column=name,
            )


def fit_findings(
    study: Study,
    choice: ModelChoice,
    title: str,
    folds: Sequence[FitResult],
    steps: Sequence[FitResult],
) -> list[Finding]:
    model, found = get_model(study.recipe.task, choice.key), []
    if error := next((fold.error for fold in folds if fold.error), ""):
        return [Finding("model_failed", "warning", f"{title} has no score.", error)]
    if error := next((step.error for step in steps if step.error), ""):
        seen = f"Part of the learning curve of {title} is missing."
        found.append(Finding("curve_incomplete", "note", seen, error))
    if model.sample and len(study.rows) > model.sample:
        found.append(
            Finding(
                "sample",
                "note",
                f"{title} learnt from a random sample of {model.sample:,} of the "
                f"{len(study.rows):,} rows.",
                "Its work grows with the square of the rows. Every other row joined the nearest "
                "cluster.",
            )
        )
    if unsettled := sum(not fold.converged for fold in folds):
        fix = _longer(study, choice)
        found.append(
            Finding(
                "not_converged",
                "warning",
                f"{title} was still improving when its training ended, in {unsettled} of "
                f"{pluralise(len(folds), 'fold')}.",
                "Its score may be lower than it could be.",
                "Let it train for longer." if fix else model.if_unconverged,
                fix=fix,
            )
        )
    return found


def _longer(study: Study, choice: ModelChoice) -> Fix | None:
    model = get_model(study.recipe.task, choice.key)
    for setting in model.settings:
        now = choice.settings.get(setting.key, setting.default)
        if setting.key in _PATIENCE and now < setting.high:
            more = int(min(max(5 * now, setting.default), setting.high))
            patient = replace(choice, settings={**choice.settings, setting.key: more})
            models = tuple(patient if c.name == choice.name else c for c in study.recipe.models)
            return Fix("Train for longer", settings={"models": models})
    return None
