"""Every command in the menus: its wording, its key, and when it cannot be used."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldwise_gui.actions.actions import Actions
    from foldwise_gui.state.session import Session

Obstacle = Callable[["Session"], str]  # why not, or nothing


@dataclass(frozen=True)
class Command:
    key: str
    text: str
    act: Callable[[Actions], object]
    obstacles: tuple[Obstacle, ...] = ()
    shortcut: str = ""
    explanation: str = ""

    def why_not(self, session: Session) -> str:
        return next(filter(None, (obstacle(session) for obstacle in self.obstacles)), "")


def _unless(holds: Callable[[Session], object], why_not: str) -> Obstacle:
    return lambda session: "" if holds(session) else why_not


def _no_recheck(session: Session) -> str:
    from foldwise_core.api.recheck import why_no_recheck  # the menus are made before the engine

    return why_no_recheck(session.recipe)


_IDLE = _unless(lambda s: s.activity is None, "Wait for the present job, or press Stop.")
_BUSY = _unless(lambda s: s.activity, "Nothing is running.")
_DATA = _unless(lambda s: s.project, "Open a file first.")
_FILE = _unless(
    lambda s: s.setup.source,
    "This needs the file that the data came from. Put it beside the project, or open it itself.",
)
_SHEETS = _unless(
    lambda s: len(s.setup.data.first_table.sheets) > 1, "This file has no other sheets."
)
_RESULTS = _unless(lambda s: s.evaluation, "Press Run first.")
_FRESH = _unless(lambda s: not s.stale, "The set-up has changed. Press Run first.")
_TRAINED = _unless(lambda s: s.recipe.trains, "This is only for models that are trained here.")
_PREDICTS = _unless(lambda s: s.recipe.task.has_folds, "This does not apply to groups.")
_SEALED = _unless(lambda s: len(s.setup.data.sealed), "Set aside a final test set first.")
_RECHECKED = _unless(
    lambda s: s.evaluation and s.evaluation.results.rechecks, "Recheck a file first."
)
_MODEL = (_DATA, _TRAINED, _PREDICTS, _IDLE, _RESULTS, _FRESH)

MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("open", "&Open…", lambda a: a.imports.choose_file(), (_IDLE,), "Ctrl+O"),
        Command("paste", "Paste &cells", lambda a: a.imports.paste(), (_IDLE,), "Ctrl+Shift+V"),
        Command(
            "judge",
            "&Judge existing predictions…",
            lambda a: a.imports.open_for("judge", "Open a file of predictions, or of outcomes"),
            (_IDLE,),
        ),
        Command(
            "compare",
            "Compare AI s&ystems…",
            lambda a: a.imports.open_for("compare", "Open a file of systems' results"),
            (_IDLE,),
        ),
        Command(
            "raters",
            "Compare &raters…",
            lambda a: a.imports.open_for("raters", "Open a file of raters' labels"),
            (_IDLE,),
        ),
        Command("matrix", "&Type a confusion matrix…", lambda a: a.imports.matrix(), (_IDLE,)),
        Command(
            "import",
            "&Import options…",
            lambda a: a.imports.import_options(),
            (_DATA, _FILE, _IDLE),
            explanation="Change the sheet, header row, separator, decimal mark or encoding.",
        ),
        None,
        Command("save", "&Save project", lambda a: a.projects.save(), (_DATA,), "Ctrl+S"),
        Command(
            "save_as", "Save project &as…", lambda a: a.projects.save_as(), (_DATA,), "Ctrl+Shift+S"
        ),
        None,
        Command(
            "export",
            "&Export",
            lambda a: a.exports.export(),
            (_DATA, _IDLE, _RESULTS),
            "Ctrl+E",
            "Write the report, every chart and every table to a new folder in your documents.",
        ),
        Command(
            "export_to",
            "Export to a &folder…",
            lambda a: a.exports.export_to(),
            (_DATA, _IDLE, _RESULTS),
        ),
        Command(
            "word_brief",
            "Export with a title or &note…",
            lambda a: a.exports.word_brief(),
            (_DATA, _IDLE, _RESULTS),
        ),
        Command(
            "export_recheck",
            "Export the latest rec&heck",
            lambda a: a.exports.export_recheck(),
            (_DATA, _IDLE, _RECHECKED),
            explanation="Write its one-page brief, its report and its tables to a new folder.",
        ),
        None,
        Command("close", "C&lose", lambda a: a.projects.close_work(), (_DATA, _IDLE), "Ctrl+W"),
        Command("quit", "&Quit", lambda a: a.window.close(), shortcut="Ctrl+Q"),
    ),
    "&Edit": (
        Command(
            "undo",
            "&Undo",
            lambda a: a.undo(),
            (_unless(lambda s: s.can_undo, "There is nothing to undo."),),
            "Ctrl+Z",
        ),
        Command(
            "redo",
            "&Redo",
            lambda a: a.redo(),
            (_unless(lambda s: s.can_redo, "There is nothing to redo."),),
            "Ctrl+Shift+Z",
        ),
        None,
        Command(
            "add_rows",
            "Add r&ows from other files…",
            lambda a: a.imports.combining.add_rows(),
            (_DATA, _IDLE),
            explanation="For files with the same columns, such as one a month.",
        ),
        Command(
            "add_sheets",
            "Add rows from other s&heets…",
            lambda a: a.imports.combining.add_sheets(),
            (_DATA, _FILE, _SHEETS, _IDLE),
        ),
        Command(
            "add_columns",
            "Add &columns from another file…",
            lambda a: a.imports.combining.add_columns(),
            (_DATA, _IDLE),
            explanation="Match the rows of another file or sheet to these by an ID.",
        ),
        None,
        Command(
            "derive",
            "&New column…",
            lambda a: a.imports.combining.new_column(),
            (_DATA,),
            explanation="A ratio, the days between two dates, bands, an earlier value and more.",
        ),
        Command("yes_no", "Make a &yes/no target…", lambda a: a.make_yes_no(), (_DATA,)),
        Command("rename", "&Merge or rename classes…", lambda a: a.rename(), (_DATA,)),
        Command("keep", "&Keep only some rows…", lambda a: a.keep_rows(), (_DATA,)),
        None,
        Command("settings", "&Settings…", lambda a: a.settings(), (_IDLE,), "Ctrl+,"),
    ),
    "&Run": (
        Command(
            "run",
            "&Run",
            lambda a: a.run(),
            (_DATA, _IDLE),
            "Ctrl+R",
            "Test the models on rows that they did not learn from.",
        ),
        Command(
            "stop",
            "&Stop",
            lambda a: a.session.stop(),
            (_BUSY,),
            "Ctrl+.",
            "Stop now, and keep what has finished.",
        ),
        None,
        Command(
            "seal",
            "Set aside a final test set…",
            lambda a: a.seal(),
            (_DATA, _TRAINED, _PREDICTS, _IDLE),
            explanation="Hide some rows from all comparing and tuning, for one last fair test.",
        ),
        Command(
            "final",
            "&Final test…",
            lambda a: a.final_test(),
            (_DATA, _SEALED, *_MODEL),
            explanation="Score the chosen model on the rows that were set aside.",
        ),
        Command(
            "importance",
            "&Measure what it relies on",
            lambda a: a.measure_importance(),
            _MODEL,
            explanation="Shuffle each column in turn, and see how much worse the model gets.",
        ),
        None,
        Command(
            "recheck",
            "Re&check on a later file…",
            lambda a: a.rechecks.choose_file(),
            (_DATA, _no_recheck, _IDLE, _RESULTS, _FRESH),
            explanation="See whether the promise came true. The model stays as it is.",
        ),
        Command("again", "Run again on &new data…", lambda a: a.run_on_new_data(), (_DATA, _IDLE)),
        Command("predict", "&Predict new rows…", lambda a: a.predictions.predict(), _MODEL),
    ),
    "&View": (),
    "&Help": (
        Command("guide", "&Guide", lambda a: a.help("first-run.md"), shortcut="F1"),
        Command("glossary", "G&lossary", lambda a: a.help("glossary.md")),
        None,
        Command("about", "&About Foldwise", lambda a: a.about()),
    ),
}
COMMANDS = {command.key: command for menu in MENUS.values() for command in menu if command}
