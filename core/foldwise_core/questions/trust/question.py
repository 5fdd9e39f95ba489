"""Can I trust it?"""

from foldwise_core.analysis.question import AnswerSpec, CheckSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.conditions import (
    has_scores,
    has_several_folds,
)
from foldwise_core.questions.trust import (
    answers,
    calibration_figures,
    checks,
    cluster_structure,
    declared_answers,
    declared_checks,
    fold_figure,
    guessed_class,
    harder_test_figures,
    ordered_classes,
    overfitting,
    probability_answers,
    probability_checks,
    readings,
    test_file,
)
from foldwise_core.tasks import (
    CLASSES,
    CLUSTERS,
    NUMBERS,
    SUPERVISED,
    WITH_CLASSES,
)

_FIGURES = (
    FigureSpec(
        key="calibration",
        title="Calibration",
        tasks=CLASSES,
        draw=calibration_figures.calibration,
        applies=has_scores,
        variants={"calibration": {}, "calibration_all_models": {"calibration": "all"}},
    ),
    FigureSpec(
        key="fold_scores",
        title="Folds",
        tasks=SUPERVISED,
        draw=fold_figure.fold_scores,
        applies=has_several_folds,
    ),
    FigureSpec(
        key="harder_tests",
        title="Both readings",
        tasks=SUPERVISED,
        draw=harder_test_figures.both_readings,
        applies=lambda run: bool(readings.other_readings(run)),
    ),
    FigureSpec(
        key="population_shift",
        title="Shift",
        tasks=SUPERVISED,
        draw=harder_test_figures.population_shift,
        applies=harder_test_figures.has_test_file,
    ),
)

TRUST = Question(
    heading=Heading.TRUST,
    main=answers.can_it_be_trusted,
    checks=(
        CheckSpec(guessed_class.guessed_class, CLASSES),
        CheckSpec(checks.reversed_scores, CLASSES),
        CheckSpec(checks.one_threshold_for_all, CLASSES),
        CheckSpec(declared_checks.balanced_classes, CLASSES),
        CheckSpec(checks.spent_final_test, SUPERVISED),
        CheckSpec(readings.with_both_figures, SUPERVISED),
        CheckSpec(test_file.drift_of_test_file, SUPERVISED),
        CheckSpec(declared_checks.picked_inputs, SUPERVISED),
        CheckSpec(overfitting.overfitting, SUPERVISED),
        CheckSpec(probability_checks.miscalibrated, CLASSES),
        CheckSpec(ordered_classes.ordered_classes, CLASSES),
        CheckSpec(checks.never_predicted, WITH_CLASSES),
        CheckSpec(checks.heavy_tails, NUMBERS),
        CheckSpec(cluster_structure.no_structure, CLUSTERS),
    ),
    answers=(
        AnswerSpec(probability_answers.do_probabilities_hold, CLASSES),
        AnswerSpec(declared_answers.known_in_time, SUPERVISED),
        AnswerSpec(declared_answers.class_balance, CLASSES),
        AnswerSpec(declared_answers.picked_inputs, SUPERVISED),
    ),
    figures=_FIGURES,
    tables=(TableSpec("calibration", calibration_figures.calibration_table, CLASSES),),
)
