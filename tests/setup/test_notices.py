from importlib.util import find_spec
from pathlib import Path

import notices
import pytest
import xlsxwriter


def test_notices_hold_the_licence_of_what_is_bundled_and_of_nothing_else():
    text = notices.for_files([Path(xlsxwriter.__file__)])
    assert f"xlsxwriter {xlsxwriter.__version__}" in text.lower() and "John McNamara" in text
    assert "pandas" not in text


def test_notices_hold_what_is_compiled_into_a_package():
    packages = ("onnxruntime", "sklearn", "tokenizers", "python_calamine")
    text = notices.for_files(Path(find_spec(name).origin) for name in packages)
    for words in (
        "THIRD PARTY SOFTWARE NOTICES",
        "The LIBLINEAR Project",
        "Version 2.1, February 1999",
        "Rust crates in tokenizers",
        "\nquick-xml ",
        "Copyright Andrew Gallant",
    ):
        assert words in text


def test_readline_ends_the_build():
    with pytest.raises(SystemExit, match="under the GPL"):
        notices.for_files([Path("/lib/libreadline.so.8")])


@pytest.mark.parametrize(
    ("licence", "barred"),
    [
        ("GPL-3.0-or-later", True),
        ("GNU General Public License v2 (GPLv2)", True),
        ("MIT AND AGPL-3.0-only", True),
        ("LGPL-3.0-only OR GPL-2.0-only", False),
        ("BSD-3-Clause", False),
    ],
)
def test_a_licence_is_barred_only_if_it_leaves_no_choice_but_the_gpl(licence, barred):
    assert notices.gpl_only(licence) == barred
