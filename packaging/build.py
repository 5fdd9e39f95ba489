"""Freeze Foldwise into dist/foldwise, and wrap it for the system that this runs on."""

from __future__ import annotations

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bootstrap
from places import APP, BUILD, DIST, DRAWING, ICON, PACKAGING


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    options = parser.parse_args()
    if not bootstrap.is_inside():
        bootstrap.hand_over("python", [__file__, *sys.argv[1:]], bootstrap.ALL_EXTRAS)
    from installers import WRAPPERS

    if sys.platform == "linux":
        bootstrap.install_packages([*bootstrap.SYSTEM_PACKAGES, "binutils"])
    draw_icons()
    freeze()
    if sys.platform == "linux":
        drop_symbols()
    print(f"{APP}: {size_of(APP) / 1e6:.0f} MB")
    with ThreadPoolExecutor() as pool:
        made = pool.map(lambda wrap: wrap(options.quick), WRAPPERS[sys.platform])
        for file in filter(None, made):
            print(f"{file}: {file.stat().st_size / 1e6:.0f} MB")


def draw_icons() -> None:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    BUILD.mkdir(exist_ok=True)
    for suffix, side in {".png": 256, ".ico": 256, ".icns": 1024}.items():
        reader = QImageReader(str(DRAWING))
        reader.setScaledSize(QSize(side, side))
        if not reader.read().save(str(ICON.with_suffix(suffix))):
            sys.exit(f"Qt could not write the icon as {suffix}.")


def freeze() -> None:
    places = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    options = ["--noconfirm", "--log-level", "WARN", *places]
    spec = str(PACKAGING / "foldwise.spec")
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, spec], check=True)


def drop_symbols() -> None:
    """strip can corrupt a library that was patched to live in a wheel, so those are left."""
    libraries = [file for file in _files(APP) if ".so" in file.suffixes]
    plain = [
        file
        for file in libraries
        if file.parent.suffix != ".libs" and b".libs" not in file.read_bytes()
    ]
    subprocess.run(["strip", "--strip-unneeded", *plain], check=True)


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in _files(folder))


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file() and not file.is_symlink()]


if __name__ == "__main__":
    main()
