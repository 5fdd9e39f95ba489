import re
from typing import get_args

from bootstrap import ROOT

from foldwise_core.findings import Code


def test_the_manual_describes_every_code_and_no_other():
    manual = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", manual, re.M)) == set(get_args(Code))


def test_every_code_is_raised_somewhere():
    files = (file for file in (ROOT / "core").rglob("*.py") if file.parent.name != "foldwise_core")
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    assert [code for code in get_args(Code) if f'"{code}"' not in source] == []
