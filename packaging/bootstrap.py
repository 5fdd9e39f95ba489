"""Make the project's .venv and run a tool in it. Needs only the standard library.

python packaging/bootstrap.py pytest [ARGUMENTS]
python packaging/bootstrap.py --system-packages    what testing and building need on Debian
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
STAMP = VENV / "foldwise-installed.txt"
ALL_EXTRAS = ["cluster", "test", "lint", "build"]

# Where every pinned version has a wheel.
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
SUPPORTED = (
    "Foldwise's tested libraries need a 64-bit Python 3.11 to 3.14, on Windows 10 or newer (x64), "
    "macOS 14 or newer, or Linux with glibc 2.34 or newer (Debian 12, Ubuntu 22.04; 2.39 on Arm)."
)

# What Qt and LightGBM load from the system, by Debian's and Ubuntu's package names.
SYSTEM_PACKAGES = [
    *("fonts-dejavu-core", "libdbus-1-3", "libegl1", "libfontconfig1", "libgl1", "libglib2.0-0"),
    *("libgomp1", "libx11-xcb1", "libxcb-cursor0", "libxcb-icccm4", "libxcb-image0"),
    *("libxcb-keysyms1", "libxcb-randr0", "libxcb-render-util0", "libxcb-shape0", "libxcb-xkb1"),
    "libxkbcommon-x11-0",
]
TOOL_PACKAGES = ["binutils", "git", "xdotool", "xvfb"]


def say(text: str) -> None:
    print(text, file=sys.stderr)


def is_inside() -> bool:
    return Path(sys.prefix).resolve() == VENV.resolve()


def missing_packages(wanted: list[str]) -> list[str]:
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return []
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    # Newer releases add t64 to the names of some libraries.
    have = {line.split()[1].removesuffix("t64") for line in lines if line.startswith("installed ")}
    return [name for name in wanted if name not in have]


def install_packages(wanted: list[str]) -> None:
    """Install what is missing on Debian or Ubuntu, asking first where that needs sudo."""
    missing = missing_packages(wanted)
    if not missing:
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    by_hand = " ".join([*sudo, "apt-get", "install", *missing])
    if sudo and not shutil.which("sudo"):
        say("Foldwise needs some system libraries. If it does not open, ask an administrator for:")
        say(f"  {by_hand.removeprefix('sudo ')}")
        return
    if sudo:
        say(f"Foldwise needs some system libraries:\n  {by_hand}")
        if not sys.stdin.isatty() or input("Install them now? [y/N] ").lower() not in ("y", "yes"):
            say("Not installed. Run that command if Foldwise does not open.")
            return
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], stdout=sys.stderr)
    if subprocess.run([*apt, "install", "-y", *missing], stdout=sys.stderr).returncode:
        say(f"The system libraries could not be installed. Try by hand:\n  {by_hand}")


def this_system() -> str:
    release = {"darwin": platform.mac_ver()[0], "linux": " ".join(platform.libc_ver())}
    system = f"{platform.system()} {release.get(sys.platform, platform.release())}"
    return f"This is Python {platform.python_version()} on {system}, {platform.machine()}."


def venv_python() -> tuple[int, ...]:
    """The version of the Python in .venv, or () if there is none that runs."""
    ask = [str(PROGRAMS / "python"), "-c", "import sys; print(*sys.version_info[:2])"]
    try:
        return tuple(map(int, subprocess.run(ask, capture_output=True, text=True).stdout.split()))
    except OSError:
        return ()


def set_up(extras: list[str]) -> None:
    """Does nothing when this checkout's present requirements are installed already."""
    requirements = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    version = hashlib.sha256(requirements + bytes(ROOT)).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.exists() else []
    found = venv_python()
    if {version, *extras} <= set(stamp) and found:
        return
    if not OLDEST_PYTHON <= sys.version_info[:2] <= NEWEST_PYTHON:
        sys.exit(f"{SUPPORTED}\n{this_system()} Install such a Python, and run this with it.")
    say("Setting Foldwise up in .venv. This takes a few minutes, once.")
    extras = sorted({*extras, *stamp[1:]})
    system = list(SYSTEM_PACKAGES)
    if sys.executable.startswith("/usr/bin/"):  # Debian's own Python comes without venv
        system.append(f"python3.{sys.version_info.minor}-venv")
    install_packages(system)
    if sys.platform == "darwin":
        say("The tree models need OpenMP. If you do not have it, run: brew install libomp")
    python = str(PROGRAMS / "python")
    project = f".[{','.join(extras)}]"
    steps = [
        [python, "-m", "pip", "install", "--quiet", "-c", str(CONSTRAINTS), "--editable", project],
        [python, "-m", "compileall", "-q", "core", "gui", "resources"],
    ]
    if not is_inside() and (
        found != sys.version_info[:2] or not shutil.which("pip", path=PROGRAMS)
    ):
        steps.insert(0, [sys.executable, "-m", "venv", "--clear", str(VENV)])
    for step in steps:
        if subprocess.run(step, cwd=ROOT, stdout=sys.stderr).returncode:
            sys.exit(
                f"Setting up failed for the reason above.\n{SUPPORTED}\n{this_system()}\n"
                "If that fits, check the network and the free space, and run it again."
            )
    STAMP.write_text(" ".join([version, *extras]))


def hand_over(tool: str, arguments: list[str], extras: list[str]) -> NoReturn:
    set_up(extras)
    program = shutil.which(tool, path=PROGRAMS)
    if program is None:
        sys.exit(f"There is no {tool} in .venv. Try pytest, ruff, mypy, lint-imports or python.")
    if os.name == "nt":  # exec on Windows returns to the shell before the program ends
        sys.exit(subprocess.run([program, *arguments]).returncode)
    os.execv(program, [program, *arguments])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--system-packages":
        install_packages(SYSTEM_PACKAGES + TOOL_PACKAGES)
    else:
        hand_over(sys.argv[1], sys.argv[2:], ALL_EXTRAS)
