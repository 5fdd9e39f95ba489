import os

import pytest

from foldwise_core import disk
from foldwise_core.errors import UserError
from foldwise_core.export.atomic_write import write_file


def hold(monkeypatch, name, times):
    """As a scanner on Windows does."""
    real, refusals = getattr(os, name), iter(range(times))

    def held(*paths):
        if next(refusals, None) is None:
            return real(*paths)
        error = PermissionError(13, "in use")
        error.winerror = 32
        raise error

    monkeypatch.setattr(os, name, held)
    monkeypatch.setattr(disk.time, "sleep", lambda seconds: None)


@pytest.mark.parametrize("step", ["replace", "rename"])
def test_a_file_that_is_held_for_a_moment_is_replaced(tmp_path, monkeypatch, step):
    path = tmp_path / "list.csv"
    path.write_text("old")
    hold(monkeypatch, step, 3)
    write_file(path, b"new")
    assert (path.read_text(), os.listdir(tmp_path)) == ("new", ["list.csv"])


def test_a_file_that_stays_held_is_named_and_kept(tmp_path, monkeypatch):
    path = tmp_path / "list.csv"
    path.write_text("old")
    hold(monkeypatch, "replace", 100)
    with pytest.raises(UserError, match="open in Excel"):
        write_file(path, b"new")
    assert path.read_text() == "old"


def test_text_is_on_the_disk_before_it_takes_the_old_texts_place(tmp_path, monkeypatch):
    path, seen = tmp_path / "project.json", []
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", lambda f: seen.append((os.fstat(f).st_size, path.read_text())))
    disk.replace_text(path, "newer")
    assert (seen[0], path.read_text()) == ((5, "old"), "newer")
