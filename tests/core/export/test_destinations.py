import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from foldwise_core.errors import UserError
from foldwise_core.export import drafts
from foldwise_core.export.atomic_write import staging_folder, write_file
from foldwise_core.export.destinations import check_writable_file, check_writable_folder

KILLED = """
import os, sys
from pathlib import Path
from foldwise_core.export.drafts import REPLACED, draft_folder
folder = Path(sys.argv[1])
with draft_folder(folder) as draft:
    (draft / REPLACED).mkdir()
    for file in folder.glob("*.csv"):
        file.rename(draft / REPLACED / file.name)
    os._exit(0)
"""


def kill_an_export(folder):
    subprocess.run([sys.executable, "-c", KILLED, folder], check=True)


def test_a_folder_that_denies_writing_is_refused_after_one_try(tmp_path, monkeypatch):
    tries = []

    def denied(path, *_):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(UserError, match=r"report\. You do not have permission"):
        check_writable_folder(tmp_path / "new" / "report")
    assert len(tries) == 1


def test_checking_leaves_nothing_behind(tmp_path):
    check_writable_folder(tmp_path / "new" / "report")
    check_writable_file(tmp_path / "new" / "work.foldwise", ())
    assert not os.listdir(tmp_path)


def test_files_are_staged_in_a_folder_that_is_no_more_private_than_any_other(tmp_path):
    (tmp_path / "plain").mkdir()
    with staging_folder(tmp_path) as new:
        assert new.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(UserError, match=r"scores\.csv\. It is read-only"):
        write_file(path, b"new")
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["scores.csv"])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
def test_a_file_that_is_open_elsewhere_is_named(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("old")
    with path.open(), pytest.raises(UserError, match=r"scores\.csv\. It is open in Excel"):
        write_file(path, b"new")
    write_file(path, b"new")
    assert path.read_text() == "new"


def test_the_next_export_removes_a_killed_ones_draft_and_puts_back_what_it_moved(tmp_path):
    (tmp_path / "scores.csv").write_text("old")
    kill_an_export(tmp_path)
    assert drafts.is_unused(tmp_path) is False
    write_file(tmp_path / "roc.png", b"")
    assert sorted(os.listdir(tmp_path)) == ["roc.png", "scores.csv"]
    assert (tmp_path / "scores.csv").read_text() == "old"


def test_a_folder_with_only_a_killed_exports_draft_is_used_again(tmp_path):
    kill_an_export(tmp_path)
    assert drafts.is_unused(tmp_path)
    with drafts.draft_folder(tmp_path):
        assert not drafts.is_unused(tmp_path)


def test_drafts_in_use_and_the_users_own_folders_stay(tmp_path):
    recent, old = (f".foldwise-00000000-999999999-0000000{n}" for n in "12")
    for name in (recent, old, ".foldwise-projects"):
        Path(tmp_path, name).mkdir()
        if name != recent:
            os.utime(tmp_path / name, (0, time.time() - 2 * 24 * 3600))
    with drafts.draft_folder(tmp_path) as mine:
        drafts.remove_abandoned(tmp_path)
        assert set(os.listdir(tmp_path)) == {mine.name, recent, ".foldwise-projects"}
