"""On Linux, build the Windows app and its installer, and try them under Wine."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

import screen
import smoke
import wine
from build import draw_icons, size_of
from installers import windows_installer
from places import DIST, PACKAGING

APP = DIST / "windows" / "foldwise"
_REGISTRY_KEYS = [
    r"HKCU\Software\Classes\.foldwise",
    r"HKCU\Software\Classes\Foldwise.Project",
    r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Foldwise",
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    parser.add_argument("--installer", type=Path, help="try this installer, and build nothing")
    parser.add_argument("--only", default="", help="only the trials whose names start with this")
    options = parser.parse_args()
    wine.set_up()
    with screen.virtual_screen() as shown:
        installer = options.installer or build(shown.display, options.quick)
        with wine.new_prefix("clean", shown.display) as prefix:
            return 0 if try_installer(prefix, installer.resolve(), options.only) else 1


def build(display: str, quick: bool) -> Path:
    draw_icons()
    with wine.new_prefix("build", display) as prefix:
        prefix.python(
            *("-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"),
            *("--distpath", wine.windows_path(APP.parent)),
            *("--workpath", wine.windows_path(wine.FOLDER / "pyinstaller")),
            wine.windows_path(PACKAGING / "foldwise.spec"),
        )
    for library in APP.rglob("*.[dD][lL][lL]"):
        with library.open("rb") as file:
            if library.name.lower() in wine.STAND_INS or b"Wine builtin" in file.read(128):
                sys.exit(f"{library} is no part of the app. Leave it out in contents.py.")
    installer = windows_installer(quick, APP)
    print(f"{APP}: {size_of(APP) / 1e6:.0f} MB")
    print(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB", flush=True)
    return installer


def try_installer(prefix: wine.Prefix, installer: Path, only: str) -> bool:
    """Install, run the smoke test and uninstall, in a prefix that has no Python."""
    user = prefix.user
    installed = user / "AppData" / "Local" / "Programs" / "Foldwise"
    shortcut = user / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Foldwise.lnk"

    def traces() -> list[bool]:
        queries = [["wine", "reg", "query", key] for key in _REGISTRY_KEYS]
        found = [subprocess.run(q, env=prefix.environment, capture_output=True) for q in queries]
        return [installed.exists(), shortcut.exists(), *(not each.returncode for each in found)]

    def install(app: smoke.App) -> None:
        prefix.run(installer, "/S")
        assert all(traces()), traces()

    def uninstall(app: smoke.App) -> None:
        prefix.run(installed / "uninstall.exe", "/S")
        screen.wait_for("the app to be removed", lambda: not any(traces()))
        assert app.data.exists()

    app = smoke.App.with_data(installed / "foldwise.exe", user, prefix)
    return smoke.passes(app, "install", install) and smoke.passes_all(app, only) & smoke.passes(
        app, "uninstall", uninstall
    )


if __name__ == "__main__":
    sys.exit(main())
