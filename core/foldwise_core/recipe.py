"""Everything that the user chose, as frozen plain data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from foldwise_core.tasks import Task

Kind = Literal["number", "category", "text", "date", "id", "empty"]
Role = Literal[
    "input", "target", "group", "time", "fold", "rater", "count", "weight", "model", "part",
    "follow_up", "series", "item", "result", "ignored",
]  # fmt: skip
SplitMethod = Literal["kfold", "holdout", "loo", "time", "blocks", "column", "test_file"]
Operator = Literal["=", "!=", ">", ">=", "<", "<="]
# "top" flags that many rows of any file. "top_threshold" is the score of the last of the top tested
# rows, which is what "top" meant in a project of version 1.
Rule = Literal[
    "default",
    "fixed",
    "cost",
    "recall",
    "fbeta",
    "top",
    "top_threshold",
    "profit",
    "youden",
    "specificity",
]
Operation = Literal["plus", "minus", "times", "over", "days", "part", "bands", "earlier"]
DatePart = Literal["year", "quarter", "month", "day", "weekday", "hour"]
Summary = Literal["count", "sum", "mean", "latest"]
Balancing = Literal["no", "sampled", "added"]
Period = Literal["day", "week", "month", "quarter", "year"]

BASELINE = "baseline"
COX = "cox"
ENSEMBLE = "ensemble"
LAST_VALUE = "last_value"  # the second baseline of a number that is tested on later rows
SAME_SEASON = "same_season"  # a forecast's other rival
BASELINES = (BASELINE, LAST_VALUE, SAME_SEASON)
WORDING = ("row_name", "currency", "title", "note")  # fields of ScoringOptions


@dataclass(frozen=True)
class YesNo:
    """Add the column `name`: "yes" where the condition holds, else "no"; missing stays missing."""

    column: str
    operator: Operator
    value: str
    name: str
    step: Literal["yes_no"] = "yes_no"


@dataclass(frozen=True)
class Rename:
    """Rename or merge a column's values. A new name of None makes the value missing."""

    column: str
    names: dict[str, str | None]
    step: Literal["rename"] = "rename"


@dataclass(frozen=True)
class Keep:
    """Use only the rows that meet a condition."""

    column: str
    operator: Operator
    value: str
    step: Literal["keep"] = "keep"


@dataclass(frozen=True)
class Append:
    """Put the rows of other files or sheets under the first file's."""

    files: tuple[str, ...]
    step: Literal["append"] = "append"


@dataclass(frozen=True)
class Join:
    """Add another file's columns, where its `other_on` columns equal the table's `on` columns."""

    file: str
    on: tuple[str, ...]
    other_on: tuple[str, ...]
    summaries: tuple[Summary, ...] = ()  # of the rows that share an ID
    latest_by: str | None = None  # None means the order of the file
    # Whether a count, sum or mean takes in rows that are exact copies, such as repeat purchases.
    # Projects that were saved without this field took each such row once.
    counts_copies: bool = False
    step: Literal["join"] = "join"


@dataclass(frozen=True)
class Derive:
    """Add the column `name`, worked out from `column`."""

    name: str
    operation: Operation
    column: str
    other: str = ""  # the second column of arithmetic, or the later date
    number: float | None = None  # in place of the second column
    part: DatePart = "month"
    edges: tuple[float, ...] = ()  # the lowest value of each band but the first
    subject: str = ""  # whose earlier row is meant
    time: str = ""  # what orders a subject's rows; empty means the order of the file
    step: Literal["derive"] = "derive"


@dataclass(frozen=True)
class Unstack:
    """Put predictions that stand one model under another side by side, in a row for each case."""

    column: str  # names each row's model
    models: tuple[str, ...]
    columns: tuple[str, ...]  # the predictions: each model gets a copy of these
    case: str = ""  # names each row's case; empty means that every model has them in one order
    step: Literal["unstack"] = "unstack"

    def name(self, column: str, model: str) -> str:
        return f"{column} [{model}]"


Step = YesNo | Rename | Keep | Append | Join | Derive | Unstack


@dataclass(frozen=True)
class ModelChoice:
    """A catalogue model to try. `name` is unique in a recipe: forest, forest_2."""

    key: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)  # any that is absent has its default
    tune: bool = False


@dataclass(frozen=True)
class TextModel:
    """A pretrained sentence model. It is found by its hash; the name is for people."""

    name: str
    sha256: str


@dataclass(frozen=True)
class PredictionColumns:
    """The columns that hold one model's existing predictions."""

    name: str
    predicted: tuple[str, ...] = ()  # one column; for multi-label, one for each target
    score: str | None = None  # one score, for the positive class
    class_scores: dict[str, str] = field(default_factory=dict)  # class or label: its column

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.predicted, *filter(None, [self.score]), *self.class_scores.values())


@dataclass(frozen=True)
class RaterColumns:
    """Where raters' labels are: a column for each rater or, in a long table, a row for each."""

    raters: tuple[str, ...] = ()
    is_long: bool = False
    item: str | None = None
    rater: str | None = None
    label: str | None = None

    @property
    def columns(self) -> tuple[str | None, ...]:
        return (self.item, self.rater, self.label) if self.is_long else self.raters


@dataclass(frozen=True)
class SystemColumns:
    """Where systems' results are: a column for each system or, with `system`, a row for each."""

    results: tuple[str, ...] = ()
    system: str | None = None
    item: str | None = None  # rows of one item and system are runs; without it, a row is an item
    expected: str | None = None  # the results are answers, which pass if they equal this
    passing: str | None = None  # the results are words, and this one is a pass
    lower_is_better: bool = False
    costs: tuple[str, ...] = ()  # of money, time or tokens

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.results, self.system, self.item, self.expected)))


@dataclass(frozen=True)
class ForecastOptions:
    """How rows become series of an amount. None means that it is worked out from the rows."""

    time: str | None = None
    series: tuple[str, ...] = ()  # the columns that together name a row's series
    period: str | None = None  # hour, day, week and so on
    horizon: int | None = None  # in periods
    combine: Literal["sum", "mean"] | None = None  # the rows of a period
    gaps: Literal["zero", "unknown"] | None = None  # what a period with no row stands for
    keep_last: bool = False  # the last period is complete, whatever it looks like
    lead: str | None = None  # a forecast made elsewhere: each row's horizon, or its origin's date


@dataclass(frozen=True)
class GroupBy:
    """A column, or two crossed, to break the scores down by. A date gives calendar periods."""

    column: str
    edges: tuple[float, ...] = ()  # the user's bands of a number: the lowest value of each
    crossed: str | None = None
    crossed_edges: tuple[float, ...] = ()
    reference: str | None = None  # the group that ratios refer to; default: the largest

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.crossed is None else (self.column, self.crossed)

    @property
    def title(self) -> str:
        return " × ".join(self.columns)


@dataclass(frozen=True)
class Correction:
    """A label that the user put right. It lapses where the row is no longer what it was."""

    row: int  # of the study's table, from 0
    cells: int  # a checksum of the row
    label: str


@dataclass(frozen=True)
class ScoringOptions:
    """How predictions are read. None means the default. No change here needs a refit."""

    model: str | None = None  # the model to use; default: the one recommended
    positive: str | None = None
    guessed_positive: str | None = None  # `positive`, where Foldwise and not the user filled it in
    metric: str | None = None
    average: str | None = None  # "class" (the positive one), macro, micro, weighted or samples
    beta: float = 2.0
    rule: Rule = "default"  # how the threshold is set
    level: float = 0.5  # by rule: the threshold, the share wanted, or the number of top rows
    # Of the rule "cost". Only a saved project has others: the amounts below say the same.
    miss_cost: float = 1.0
    alarm_cost: float = 1.0
    by: tuple[GroupBy, ...] = ()
    period: Period | None = None  # for dates; default: the one that suits their span
    grade: str | None = None  # the column of rating grades. None is guessed, and "" means none
    added_column: str | None = None  # the input to test for whether it adds to the others
    order: tuple[str, ...] = ()  # of the classes, lowest first
    prevalence: float | None = None  # the real share of the class looked for
    # False only in a project of version 1 or 2 that has a share or amounts. There the share moves
    # no probability and no rule but "profit", and money needs none.
    heed_real_share: bool = True
    # The user's answers to what no table can show. None, or absence, is no answer.
    known_inputs: tuple[str, ...] = ()  # would be there when predicting
    late_inputs: tuple[str, ...] = ()  # would not
    balancing: Balancing | None = None  # whether rows were sampled or added, by class
    inputs_picked: bool | None = None  # by looking at all the rows
    action_cost: float | None = None  # of acting on one row
    success_value: float | None = None
    success_rate: float = 1.0  # how often acting on a true case succeeds
    budget: int | None = None  # the most rows to act on
    hold_back: float = 0.0  # the share of a list's picks that is kept off it, as a control group
    auto_accuracy: float | None = None  # wanted of the rows that are decided automatically
    recommend: Literal["simplest", "best"] = "simplest"  # of the models that tie for the top
    margin: float | None = None  # the half-width wanted of an interval that is too wide
    on_trial: str | None = None  # the rater to judge against the others
    cluster_names: tuple[tuple[str, str], ...] = ()  # a digest of a cluster's rows, and its name
    # New rows are predicted from the corrected labels. Scores keep those of the file.
    corrections: tuple[Correction, ...] = ()
    # Words only: no figure depends on them. None is guessed from the file, and "" means none.
    row_name: str | None = None  # "customer", or with its plural, "Kunde/Kunden"
    currency: str | None = None
    title: str | None = None  # of the brief
    note: str | None = None  # the user's own, in the brief

    @property
    def has_costs(self) -> bool:
        """Whether a miss or a false alarm has been given a cost of its own."""
        return (self.miss_cost, self.alarm_cost) != (1, 1)

    def worded_as(self, other: ScoringOptions) -> ScoringOptions:
        return replace(self, **{name: getattr(other, name) for name in WORDING})


@dataclass(frozen=True)
class Recipe:
    """The same recipe and data always give the same numbers."""

    task: Task = Task.CLASSIFICATION
    targets: tuple[str, ...] = ()  # for existing predictions, the actual outcomes
    ignored: tuple[str, ...] = ()
    kinds: dict[str, Kind] = field(default_factory=dict)  # only those that the user changed
    steps: tuple[Step, ...] = ()
    drop_duplicates: bool = False
    sample: int | None = None  # use at most this many rows, drawn at random

    models: tuple[ModelChoice, ...] = ()  # the baseline always runs and is not listed
    given: tuple[PredictionColumns, ...] = ()  # judge these columns instead of training
    rating: RaterColumns | None = None  # compare these raters instead of training
    systems: SystemColumns | None = None  # compare these systems instead of training
    forecast: ForecastOptions | None = None  # the target is a series, and so is any `given`
    count: str | None = None  # each row stands for this many cases
    weight: str | None = None  # sampling weights
    # Time to an event. The target says how each row's follow-up ended.
    follow_up: str | None = None  # how long each row was watched or, with `start`, until when
    start: str | None = None
    horizon: float | None = None  # in the follow-up's unit, which for dates is days
    event: str | None = None  # the target's value for it. It and the horizon have defaults
    competing: tuple[str, ...] = ()  # values that rule the event out
    # Rows that are dated after this day, in this column, are too recent to have their outcome.
    settled_by: str | None = None
    settled_until: str = ""

    model_column: str | None = None  # existing predictions: which model each row is from
    split: SplitMethod = "kfold"
    split_given: bool = False  # the user chose shuffled folds, which are otherwise only a default
    stratified: bool = True
    folds: int | None = None  # None: as many as a narrow interval needs
    repeats: int = 1
    test_share: float = 0.1
    seed: int = 0
    group: str | None = None
    group_stem: bool = False  # the subject of S01_3 is S01
    near_copies_together: bool = False  # as if of one subject; interpolated rows are left out
    places: tuple[str, ...] = ()  # inputs that new rows share, which make no rows near copies
    time: str | None = None  # under a time split, None means the order of the file
    fold_column: str | None = None
    part_column: str | None = None  # its rows of `test_part` take the place of a test file
    test_part: str = ""
    copies_together: bool = False  # rows with equal inputs count as one subject
    # The user's word against what the table suggests.
    overruled: tuple[str, ...] = ()  # codes of findings that are not to be acted on
    known: tuple[str, ...] = ()  # columns that stay inputs, whatever they look like
    as_written: tuple[str, ...] = ()  # columns whose spellings and codes stay

    class_weights: bool = False
    recalibrate: bool = False  # map probabilities to ones that hold, learnt on other rows
    heed_skew: bool = True  # a skewed amount keeps its sign, and is tried on a log scale too
    select: int | None = None
    reduction: Literal["pca", "nmf"] | None = None
    components: int = 10
    word_weights: Literal["tfidf", "counts"] = "tfidf"
    max_words: int = 50_000
    text_model: TextModel | None = None  # reads free text by its meaning, beside its words
    clusters: int | None = None
    learning_curve: bool = True

    judging: ScoringOptions = ScoringOptions()

    def __post_init__(self) -> None:
        object.__setattr__(self, "task", Task(self.task))  # its name will do

    @property
    def trains(self) -> bool:
        """Whether models are fitted here to predict rows, and tested on other rows."""
        return not (self.given or self.rating or self.systems or self.forecast)

    @property
    def chooses_split(self) -> bool:
        """Whether it is left to Foldwise how the rows are split."""
        return self.split == "kfold" and not self.split_given

    def with_scoring(self, **changes: Any) -> Recipe:
        return replace(self, judging=replace(self.judging, **changes))

    def with_model(self, key: str) -> Recipe:
        """Add a model under the first free name."""
        taken = {choice.name for choice in self.models}
        names = (key if n == 1 else f"{key}_{n}" for n in range(1, len(taken) + 2))
        name = next(name for name in names if name not in taken)
        return replace(self, models=(*self.models, ModelChoice(key, name)))

    def same_fits(self, other: Recipe) -> bool:
        """Whether results of the other recipe still answer this one."""
        if any(choice.tune for choice in self.models):
            mine, theirs = self.judging, other.judging
            if (mine.metric, mine.average, mine.order) != (
                theirs.metric,
                theirs.average,
                theirs.order,
            ):
                return False
        same_inputs = self.judging.late_inputs == other.judging.late_inputs
        return same_inputs and replace(self, judging=other.judging) == other
