"""Wrap the frozen app as each system expects it. A wrapper returns the file that it made."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from places import APP, BUILD, DIST, DRAWING, ICON, NOTICES, PACKAGING

from foldwise_core import __version__

_LINUX = PACKAGING / "linux"
# The menu entry, file type and icons, by their places under /usr/share or ~/.local/share.
_SHARED = {
    "applications/foldwise.desktop": _LINUX / "foldwise.desktop",
    "mime/packages/foldwise.xml": _LINUX / "foldwise.xml",
    "icons/hicolor/scalable/apps/foldwise.svg": DRAWING,
    "icons/hicolor/256x256/apps/foldwise.png": ICON,
}


def debian_package(quick: bool) -> Path | None:
    if not shutil.which("dpkg-deb"):
        print("There is no dpkg-deb here, so no .deb was made.")
        return None
    stage = _stage("deb")
    shutil.copytree(APP, stage / "opt" / "foldwise", symlinks=True)
    _copy({**_SHARED, "doc/foldwise/copyright": NOTICES}, stage / "usr" / "share")
    (stage / "usr" / "bin").mkdir()
    (stage / "usr" / "bin" / "foldwise").symlink_to("/opt/foldwise/foldwise")
    architecture = _output("dpkg", "--print-architecture").strip()
    control = (_LINUX / "control").read_text(encoding="utf-8")
    (stage / "DEBIAN").mkdir()
    (stage / "DEBIAN" / "control").write_text(
        control.format(
            version=__version__,
            architecture=architecture,
            kilobytes=_output("du", "-sk", stage).split()[0],
            libc=platform.libc_ver()[1],
        ),
        encoding="utf-8",
    )
    _output("chmod", "-R", "u=rwX,go=rX", stage)
    file = DIST / f"foldwise_{__version__}_{architecture}.deb"
    packing = ["-Zgzip", "-z1"] if quick else ["-Zxz"]
    _output("dpkg-deb", "--root-owner-group", *packing, "--build", stage, file)
    return file


def portable_archive(quick: bool) -> Path:
    stage = _stage("portable")
    folder = stage / "foldwise"
    shutil.copytree(APP, folder, symlinks=True)
    _copy(_SHARED, folder / "share")
    _copy({NOTICES.name: NOTICES, "add-to-menu": _LINUX / "add-to-menu"}, folder)
    file = DIST / _name(f"linux-{platform.machine()}.tar.gz")
    packing = f"--use-compress-program=gzip -{1 if quick else 9}"
    _output("tar", "--owner=0", "--group=0", packing, "-cf", file, "-C", stage, folder.name)
    return file


def windows_installer(quick: bool, app: Path = APP) -> Path:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    compiler = shutil.which("makensis") or shutil.which("makensis", path=usual)
    if compiler is None:
        sys.exit("The installer needs NSIS. Run: winget install NSIS.NSIS")
    file = DIST / _name("windows-setup.exe")
    values = {
        "VERSION": __version__,
        "APP": app,
        "ICON": ICON.with_suffix(".ico"),
        "NOTICES": app / "_internal" / NOTICES.name,
        "OUT": file,
        "PACKING": "zlib" if quick else "lzma",
    }
    defined = [f"-D{name}={value}" for name, value in values.items()]
    if sys.platform == "linux":  # so that Wine can run the installer without its 32-bit half
        defined.append("-XTarget amd64-unicode")
    _output(compiler, "-V2", "-WX", *defined, PACKAGING / "windows" / "installer.nsi")
    return file


def disk_image(quick: bool) -> Path:
    stage = _stage("dmg")
    _output("ditto", DIST / "Foldwise.app", stage / "Foldwise.app")  # which keeps the signature
    (stage / "Applications").symlink_to("/Applications")
    _copy({NOTICES.name: NOTICES}, stage)
    file = DIST / _name(f"macos-{platform.machine()}.dmg")
    packing = ["-format", "UDZO" if quick else "ULMO"]
    _output("hdiutil", "create", "-ov", "-volname", "Foldwise", *packing, "-srcfolder", stage, file)
    return file


WRAPPERS: dict[str, list[Callable[[bool], Path | None]]] = {
    "linux": [debian_package, portable_archive],
    "win32": [windows_installer],
    "darwin": [disk_image],
}


def _name(ending: str) -> str:
    return f"foldwise-{__version__}-{ending}"


def _stage(name: str) -> Path:
    shutil.rmtree(BUILD / name, ignore_errors=True)
    (BUILD / name).mkdir()
    return BUILD / name


def _copy(files: dict[str, Path], folder: Path) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
