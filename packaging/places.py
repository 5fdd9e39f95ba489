"""Where a build reads and writes."""

from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD = ROOT / "build"
DIST = ROOT / "dist"
APP = DIST / "foldwise"
DRAWING = ROOT / "resources" / "foldwise_resources" / "icon.svg"
ICON = BUILD / "foldwise.png"  # with the .ico or .icns beside it
NOTICES = BUILD / "THIRD-PARTY-NOTICES.txt"
