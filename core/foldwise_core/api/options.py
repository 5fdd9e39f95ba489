"""The options of each command, declared once for the command line and for Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args

from foldwise_core.api.option_types import (
    Option,
    above_zero,
    comma_list,
    cut_off_rule,
    four_words,
    number,
    one_of,
    share,
    short_text,
    table_source,
    whole_number,
)
from foldwise_core.recipe import Period
from foldwise_core.tasks import Task

Names = str | Sequence[str]
Pairs = str | Sequence[str] | Mapping[str, object]  # "key=value", a list of those, or a dict
Source = Any  # a path or a DataFrame
MOST_IN_TITLE, MOST_IN_NOTE, MOST_IN_CURRENCY = 120, 600, 8  # characters

_MARGIN = Option("X", "say how many rows would narrow the range to ± this", above_zero)


class ReadingOptions(TypedDict, total=False):
    """How to read the file. Each is worked out from it unless it is given."""

    sheet: Annotated[str, Option("NAME")]
    header_row: Annotated[int, Option("N", "counted from 1; 0 means no header", whole_number(0))]
    header_rows: Annotated[int, Option("N", "how many rows the header takes", whole_number(1))]
    keep_totals: Annotated[bool, Option(help="keep rows of totals as data", form="flag")]
    separator: Annotated[str, Option("CHARACTER", "such as ; or tab")]
    decimal: Annotated[str, Option("MARK", "the decimal mark, . or ,", one_of(".", ","))]
    encoding: Annotated[str, Option("NAME", "such as utf-8 or cp1252")]
    date_order: Annotated[
        str, Option("ORDER", "day-first or month-first", one_of("day-first", "month-first"))
    ]


class CombiningOptions(ReadingOptions, total=False):
    """How to make one table of several files."""

    append: Annotated[Source, Option("FILE", "add this file's rows", table_source, "repeated")]
    append_sheet: Annotated[Names, Option("NAME", "add this sheet's rows", form="repeated")]
    join: Annotated[Source, Option("FILE", "add this file's columns", table_source, "repeated")]
    join_sheet: Annotated[Names, Option("NAME", "add this sheet's columns", form="repeated")]
    on: Annotated[Pairs, Option("COL[=COL]", "the ID column to join by", form="repeated")]
    summarise: Annotated[
        Names,
        Option(
            "HOW",
            "of joined rows that share an ID: count, sum, mean or latest",
            one_of("count", "sum", "mean", "latest"),
            "repeated",
        ),
    ]
    latest_by: Annotated[str, Option("COL", "what orders those rows; default: their one date")]


class WordingOptions(TypedDict, total=False):
    """The user's own words, for every command that reports."""

    row_name: Annotated[
        str, Option("WORD", "what a row is, such as customer; default: guessed", short_text(40))
    ]
    currency: Annotated[
        str, Option("SIGN", "such as € or CHF; default: guessed", short_text(MOST_IN_CURRENCY))
    ]
    title: Annotated[str, Option("TEXT", "heads the brief", short_text(MOST_IN_TITLE))]
    note: Annotated[str, Option("TEXT", "your own words, in the brief", short_text(MOST_IN_NOTE))]


class SharedOptions(CombiningOptions, WordingOptions, total=False):
    """Those of both `evaluate` and `score`."""

    task: Annotated[str, Option("TASK", f"{', '.join(Task)}; default: inferred", one_of(*Task))]
    positive: Annotated[object, Option("CLASS", "the class to look for")]
    metric: Annotated[str, Option("NAME", "the headline metric, as named in scores.csv")]
    threshold: Annotated[float, Option("SCORE", "flag rows from this score up", number)]
    cut_off: Annotated[
        str,
        Option("RULE", "pick each threshold: youden, sensitivity=X or specificity=X", cut_off_rule),
    ]
    action_cost: Annotated[float, Option("X", "what acting on one row costs", number)]
    success_value: Annotated[float, Option("X", "what a success brings", number)]
    success_rate: Annotated[float, Option("SHARE", "how often acting works; default: 1", number)]
    budget: Annotated[int, Option("N", "the most rows to act on", whole_number(0))]
    auto_accuracy: Annotated[float, Option("SHARE", "wanted of rows decided automatically", share)]
    margin: Annotated[float, _MARGIN]
    fold_column: Annotated[str, Option("COL", "the folds are given in this column")]
    group: Annotated[str, Option("COL", "rows with the same value belong to one subject")]
    count: Annotated[str, Option("COL", "each row stands for that many cases")]
    weight: Annotated[str, Option("COL", "sampling weights")]
    horizon: Annotated[
        float, Option("X", "periods to forecast or, with follow-up, by when", number)
    ]
    series: Annotated[Names, Option("COL", "which series a dated row belongs to", form="repeated")]
    follow_up: Annotated[str, Option("COL", "how long each row was watched, or its end date")]
    start: Annotated[str, Option("COL", "the start date that goes with an end date")]
    competing: Annotated[
        object, Option("VALUE", "an outcome that rules the event out", form="repeated")
    ]
    independent: Annotated[
        bool, Option(help="the rows are separate cases, whatever they look like", form="flag")
    ]
    as_written: Annotated[
        Names, Option("COL", "merge no spellings and blank no codes in it", form="repeated")
    ]
    order: Annotated[Names, Option("A,B,C", "the classes are ordered, lowest first", comma_list)]
    prevalence: Annotated[float, Option("SHARE", "the real share of the class looked for", share)]
    balanced: Annotated[
        str,
        Option(
            "HOW",
            "whether rows were sampled or added to balance the classes: no, sampled or added",
            one_of("no", "sampled", "added"),
        ),
    ]
    inputs_picked: Annotated[
        str,
        Option("yes|no", "whether inputs were picked by looking at all rows", one_of("yes", "no")),
    ]
    by: Annotated[Names, Option("COL", "scores by group or period; A*B crosses", form="repeated")]
    bands: Annotated[Pairs, Option("COL=30,50", "where a number's bands start", form="repeated")]
    reference: Annotated[Pairs, Option("COL=GROUP", "what to compare with", form="repeated")]
    period: Annotated[
        str, Option("LENGTH", "day, week, month, quarter or year", one_of(*get_args(Period)))
    ]
    derive: Annotated[
        Sequence[Sequence[object]],
        Option(
            "NAME OP A B",
            "a new column; OP is plus, minus, times, over, days, part, bands or earlier",
            four_words,
            "repeated",
            words=4,
        ),
    ]
    accept_labels: Annotated[
        str | Sequence[int],
        Option("ROWS", "take the suggestion for these doubtful labels: 3,17 or all", comma_list),
    ]
    fix: Annotated[Names, Option("CODE", "apply a finding's fix", form="repeated")]


class EvaluateOptions(SharedOptions, total=False):
    target: Annotated[Names, Option("COL", "the column to predict", form="repeated")]
    ignore: Annotated[Names, Option("COL", "leave a column out", form="repeated")]
    source_as_input: Annotated[
        bool, Option(help="let models use which file a row came from", form="flag")
    ]
    known: Annotated[Names, Option("COL", "you would have it when predicting", form="repeated")]
    known_later: Annotated[Names, Option("COL", "you would not", form="repeated")]
    kind: Annotated[Pairs, Option("COL=KIND", "number, category, text...", form="repeated")]
    models: Annotated[
        Names, Option("A,B", "default: a quick set; the baseline always runs", comma_list)
    ]
    set: Annotated[Pairs, Option("MODEL.SETTING=VALUE", "change a setting", form="repeated")]
    tune: Annotated[bool, Option(help="search for settings inside each fold", form="flag")]
    select: Annotated[int, Option("N", "keep the N best inputs, inside each fold", whole_number(1))]
    max_words: Annotated[int, Option("N", "for free text; default 50,000", whole_number(1))]
    text_model: Annotated[
        str | Path,
        Option("NAME_OR_FOLDER", "read text by its meaning too; a name is downloaded once", str),
    ]
    clusters: Annotated[int, Option("N", "the number of clusters", whole_number(2))]
    split: Annotated[
        str,
        Option(
            "HOW",
            "kfold, holdout, loo, time or blocks; default: inferred",
            one_of("kfold", "holdout", "loo", "time", "blocks"),
        ),
    ]
    folds: Annotated[
        int, Option("N", "default: 10, or fewer for a very large table", whole_number(2))
    ]
    repeats: Annotated[int, Option("N", "default: 1", whole_number(1))]
    seed: Annotated[int, Option("N", "default: 0", whole_number(0))]
    test_share: Annotated[float, Option("SHARE", "for a hold-out; default: 0.1", share)]
    no_stratify: Annotated[bool, Option(help="plain folds, whatever the classes", form="flag")]
    keep_near_copies_together: Annotated[
        bool, Option(help="never split rows that are nearly the same", form="flag")
    ]
    time: Annotated[str, Option("COL", "test on later rows, ordered by this column")]
    test_file: Annotated[Source, Option("FILE", "test on this file's rows", table_source)]
    new_rows: Annotated[
        Source, Option("FILE", "list these rows too; the brief is then about them", table_source)
    ]
    hold_back: Annotated[
        float, Option("SHARE", "keep this share of the picks off the list, at random", share)
    ]
    sample: Annotated[int, Option("N", "use N rows, drawn at random", whole_number(2))]
    cluster_name: Annotated[Pairs, Option("N=NAME", "name a cluster", form="repeated")]
    explain: Annotated[bool, Option(help="measure the drivers and their effects", form="flag")]
    adds: Annotated[str, Option("COL", "test whether this input adds anything to the others")]
    no_learning_curve: Annotated[bool, Option(help="skip the learning curve", form="flag")]
    workers: Annotated[int, Option("N", "default: one for each core", whole_number(1))]
    cluster: Annotated[str, Option("ADDRESS", "run on this Dask scheduler; the data is sent there")]


class ScoreOptions(SharedOptions, total=False):
    actual: Annotated[Names, Option("COL", "what really happened", form="repeated")]
    predicted: Annotated[Names, Option("COL", "one for each model", form="repeated")]
    score: Annotated[Pairs, Option("[CLASS=]COL", "a score or probability", form="repeated")]
    model_column: Annotated[str, Option("COL", "which model each row's prediction is from")]
    grade: Annotated[str, Option("COL", "rating grades, or a score to cut into bands, to test")]
    scores_file: Annotated[Source, Option("FILE", "multi-label scores, row for row", table_source)]
    predictions_file: Annotated[Source, Option("FILE", "predictions to join by --id", table_source)]
    id: Annotated[str, Option("COL", "the column that both files share")]


class AgreeOptions(ReadingOptions, WordingOptions, total=False):
    rater: Annotated[
        Names, Option("COL", "a rater's labels; with --item, who rated", form="repeated")
    ]
    as_written: Annotated[
        Names, Option("COL", "merge no spellings and blank no codes in it", form="repeated")
    ]
    item: Annotated[str, Option("COL", "with one row for each rating: what was rated")]
    label: Annotated[str, Option("COL", "with one row for each rating: the label given")]
    margin: Annotated[float, _MARGIN]
    trial: Annotated[str, Option("RATER", "judge this rater against the others")]
    order: Annotated[Names, Option("A,B,C", "the labels are ordered, lowest first", comma_list)]


class CompareOptions(CombiningOptions, WordingOptions, total=False):
    item: Annotated[str, Option("COL", "what was asked; rows of one item and system are runs")]
    model: Annotated[str, Option("COL", "with a row for each result: whose it is")]
    result: Annotated[
        Names, Option("COL", "a pass, mark or answer; or one for each system", form="repeated")
    ]
    expected: Annotated[str, Option("COL", "the results are answers, which must equal this")]
    passing: Annotated[object, Option("VALUE", "the result that is a pass; all others fail")]
    better: Annotated[
        str, Option("WAY", "higher or lower; default: by the name", one_of("higher", "lower"))
    ]
    cost: Annotated[Names, Option("COL", "a cost or time; default: by the name", form="repeated")]
    group: Annotated[str, Option("COL", "items with the same value are one set")]
    independent: Annotated[bool, Option(help="the items come in no sets", form="flag")]
    by: Annotated[Names, Option("COL", "results by category; A*B crosses", form="repeated")]
    as_written: Annotated[
        Names, Option("COL", "merge no spellings and blank no codes in it", form="repeated")
    ]
    margin: Annotated[float, _MARGIN]


class PredictOptions(CombiningOptions, total=False):
    """Those of `predict`."""

    top: Annotated[int, Option("N", "flag exactly the N likeliest rows", whole_number(0))]
    hold_back: Annotated[
        float, Option("SHARE", "keep this share of the picks off the list, at random", share)
    ]
    reasons: Annotated[int, Option("N", "give each row's N main reasons", whole_number(0))]

    text_model: Annotated[
        str | Path, Option("NAME_OR_FOLDER", "get the project's text model, if it is not here", str)
    ]


class RecheckOptions(CombiningOptions, WordingOptions, total=False):
    """Those of `recheck`."""

    by: Annotated[Names, Option("COL", "scores by group or period; A*B crosses", form="repeated")]
    text_model: Annotated[
        str | Path, Option("NAME_OR_FOLDER", "get the project's text model, if it is not here", str)
    ]
