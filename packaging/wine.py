"""Wine prefixes, and a Windows Python to run in them. Seen to work with Wine 8 on Debian 12.

As a script, it runs that Python: wine.py -m pytest tests/core
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from bootstrap import CONSTRAINTS, install_packages
from places import BUILD, ROOT
from screen import virtual_screen

FOLDER = BUILD / "wine"
PYTHON = FOLDER / "python"
SYSTEM_PACKAGES = ["binutils", "nsis", "nsis-common", "wine", "wine64", "xdotool", "xvfb"]
STAND_INS = ["ucrtbase.dll", "icuuc.dll", "bcryptprimitives.dll", "mscms.dll"]
_VERSION = "3.11"
_USER = "Zoé Dupont"
_ICU = "78"
# Wine has its own versions of these and a new Windows has none, so the app must bring them.
_VISUAL_C = "msvcp140,msvcp140_1,msvcp140_2,vcomp140,vcruntime140,vcruntime140_1,concrt140"
_OVERRIDES = f"{_VISUAL_C},mscms=n;ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe="


@dataclass(frozen=True)
class Prefix:
    """One Windows installation, as Wine keeps it."""

    folder: Path
    display: str

    @property
    def drive(self) -> Path:
        return self.folder / "drive_c"

    @property
    def user(self) -> Path:
        return self.drive / "users" / _USER

    @property
    def environment(self) -> dict[str, str]:
        return {
            "PATH": os.defpath,
            "HOME": str(self.folder),
            "USER": _USER,
            "LANG": "C.UTF-8",
            "DISPLAY": self.display,
            "WINEPREFIX": str(self.folder),
            "WINEARCH": "win64",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": _OVERRIDES,
        }

    def run(self, *command: str | Path, check: bool = True, **variables: str) -> int:
        # Through pipes: Python for Windows cannot start on some of Linux's other streams.
        with subprocess.Popen(
            ["wine", *command],
            env=self.environment | variables,
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            for line in process.stdout or ():
                print(line.decode(errors="replace").rstrip(), flush=True)
        if check and process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return process.returncode

    def python(self, *arguments: str | Path, check: bool = True) -> int:
        """Run the Windows Python on this clone's code."""
        code = ";".join(windows_path(ROOT / part) for part in ("core", "gui", "resources"))
        libraries = windows_path(PYTHON / "Library" / "bin")
        variables = {
            "PYTHONPATH": code,
            "WINEPATH": libraries,
            "HF_HUB_DISABLE_SYMLINKS": "1",  # Wine 8 reports a link as made, and makes none
        }
        return self.run(PYTHON / "python.exe", *arguments, check=check, **variables)


def windows_path(path: Path) -> str:
    """A prefix's own files are on the drive C, and the rest of Linux is the drive Z."""
    outside, found, inside = str(path).partition("/drive_c/")
    return (f"C:/{inside}" if found else f"Z:{outside}").replace("/", "\\")


def helpers(program: psutil.Process) -> list[psutil.Process]:
    """The later processes of the same program. Wine does not keep them as its children."""
    return [
        process
        for process in psutil.process_iter(["name", "create_time", "status"])
        if process.info["name"][:15] == program.name()[:15]  # as Linux cuts it
        and process.info["create_time"] > program.create_time()
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


@contextmanager
def new_prefix(name: str, display: str) -> Iterator[Prefix]:
    """A Windows 10 with nothing installed. Whatever still runs in it is ended afterwards."""
    prefix = Prefix(FOLDER / name, display)
    shutil.rmtree(prefix.folder, ignore_errors=True)
    prefix.folder.mkdir(parents=True)

    def call(*command: str, check: bool = True) -> None:
        quiet = subprocess.DEVNULL
        subprocess.run(command, env=prefix.environment, stdout=quiet, stderr=quiet, check=check)

    try:
        call("wine", "winecfg", "-v", "win10")
        call("wineserver", "--wait")
        _add_stand_ins(prefix.drive / "windows" / "system32")
        call("wineserver", "--persistent")
        call("wine", "wineboot")  # or Wine's services would hold the first program's pipes open
        yield prefix
    finally:
        call("wineserver", "--kill", check=False)


def set_up() -> None:
    """Install Wine, Python for Windows from conda-forge, and the wheels of the tested versions."""
    install_packages(SYSTEM_PACKAGES)
    for program in ("wine", "makensis", "micromamba", "ld", "Xvfb", "xdotool"):
        if not shutil.which(program):
            sys.exit(f"This needs {program}. Install it, and run this again.")
    requirements = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    version, stamp = hashlib.sha256(requirements).hexdigest(), PYTHON / "foldwise-installed.txt"
    if stamp.exists() and stamp.read_text() == version:
        return
    if not (PYTHON / "LICENSE.txt").exists():
        _conda(FOLDER / "uv", "uv")
        _conda(FOLDER / "icu", "--platform=win-64", "--no-deps", f"icu={_ICU}")
        _conda(PYTHON, "--platform=win-64", f"python={_VERSION}", "vc14_runtime", "ucrt", "vcomp14")
        for clashing in ("lib", "bin"):  # made for Linux; Windows cannot tell lib from Lib
            shutil.rmtree(PYTHON / clashing)
        (PYTHON / "LICENSE.txt").write_text("\n\n".join(_conda_licences()), encoding="utf-8")
    target = ["--python-platform=x86_64-pc-windows-msvc", f"--python-version={_VERSION}"]
    wanted = ["-r", "pyproject.toml", "--extra=cluster", "--extra=test", "--extra=build"]
    install = [FOLDER / "uv" / "bin" / "uv", "pip", "install", "--quiet", "-c", CONSTRAINTS]
    place = ["--target", PYTHON / "Lib" / "site-packages", "--cache-dir", FOLDER / "wheels"]
    subprocess.run([*install, *target, *wanted, *place], cwd=ROOT, check=True)  # type: ignore[list-item]
    stamp.write_text(version)


def _conda(folder: Path, *wanted: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    own = {"MAMBA_ROOT_PREFIX": str(FOLDER / "conda"), "CONDA_OVERRIDE_WIN": "10"}
    create = [
        "micromamba",
        "create",
        "--quiet",
        "--yes",
        "--override-channels",
        "-c",
        "conda-forge",
    ]
    subprocess.run([*create, "--prefix", str(folder), *wanted], env=os.environ | own, check=True)


def _conda_licences() -> Iterator[str]:
    """Those of Python and of the libraries that it loads, for the third-party notices."""
    for record in sorted((PYTHON / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        if any(name.endswith(".dll") for name in package["files"]):
            yield f"{package['name']} {package['version']} ({package['license']})"
            for file in sorted(Path(package["extracted_package_dir"], "info/licenses").rglob("*")):
                if file.is_file() and file.suffix.lower() not in (".rtf", ".docx"):
                    yield file.read_text(encoding="utf-8", errors="replace")


def _add_stand_ins(system: Path) -> None:
    """Supply the four parts of Windows 10 that the app needs and Wine 8 lacks."""
    icu = FOLDER / "icu" / "Library" / "bin"
    for library in (PYTHON / "ucrtbase.dll", icu / f"icuuc{_ICU}.dll", icu / f"icudt{_ICU}.dll"):
        (system / library.name).unlink(missing_ok=True)
        shutil.copy(library, system)
    for library in PYTHON.glob("*140*.dll"):
        (system / library.name).unlink(missing_ok=True)
    qt = PYTHON / "Lib" / "site-packages" / "PySide6"
    converters = _imports(qt / "Qt6Core.dll", "icuuc.dll")
    _link(system / "icuuc.dll", {name: f"icuuc{_ICU}.{name}_{_ICU}" for name in converters})
    _link(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
    colours = _imports(qt / "plugins" / "platforms" / "qwindows.dll", "mscms.dll")
    _link(system / "mscms.dll", dict.fromkeys(colours, "return_zero"))


def _imports(library: Path, source: str) -> list[str]:
    """The functions that a DLL takes from another."""
    listing = subprocess.check_output(["objdump", "-p", library], text=True)
    part = listing.partition(f"DLL Name: {source}\n")[2].partition("\n\n")[0]
    return [line.split()[-1] for line in part.splitlines()[1:]]


def _link(library: Path, exports: dict[str, str]) -> None:
    """Make a DLL whose functions are another's, or return zero."""
    work = FOLDER / "stand-ins"
    work.mkdir(exist_ok=True)
    lines = [f"{name} = {meaning}" for name, meaning in exports.items()]
    (work / "exports.def").write_text("\n".join([f"LIBRARY {library.name}", "EXPORTS", *lines, ""]))
    (work / "code.s").write_text(".globl return_zero\nreturn_zero: xor %eax, %eax\nret\n")
    library.unlink(missing_ok=True)
    for command in (
        ["as", "-o", "code.o", "code.s"],
        ["objcopy", "-O", "pe-x86-64", "code.o"],
        ["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", str(library), "code.o", "exports.def"],
    ):
        subprocess.run(command, cwd=work, check=True)


if __name__ == "__main__":
    set_up()
    with virtual_screen() as screen, new_prefix("source", screen.display) as prefix:
        sys.exit(prefix.python(*sys.argv[1:], check=False))
