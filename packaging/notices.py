"""The third-party notices, worked out from the files that the app really holds."""

from __future__ import annotations

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from places import PACKAGING

_LICENCES = PACKAGING / "licences"
_LICENCE_FILE = re.compile(
    r"(?i)(.*[-_.]|thirdparty)?(licen[cs]e|copying|copyright|notice)(?!.*\.(py|pyc|pyi|json)$)"
)
_GPL_LIBRARY = re.compile(r"lib(readline|gdbm)")


def for_files(sources: Iterable[Path]) -> str:
    """Ends the build if a part is offered under the GPL alone."""
    bundled = set(sources)
    for file in bundled:
        if _GPL_LIBRARY.match(file.name):
            sys.exit(f"{file} is under the GPL. Leave out the module that needs it.")
    texts = sorted(_LICENCES.glob("*.txt"))
    sections = [
        ("Third-party notices for Foldwise", _read(_LICENCES / "introduction.md")),
        (f"Python {platform.python_version()}", _python_licence()),
        *_distributions(bundled),
        *_system_packages(bundled),
        *((file.stem, _read(file)) for file in texts),
    ]
    rule = "=" * 79
    return "\n\n".join(f"{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections)


def gpl_only(licence: str) -> bool:
    return all(re.search(r"\bA?GPL", choice) for choice in licence.split(" OR "))


def _distributions(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    for found in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = [Path(file.locate()) for file in found.files or ()]
        tool = found.name == "pyinstaller"  # its start-up program is in no list of files
        if found.name == "foldwise" or (bundled.isdisjoint(files) and not tool):
            continue
        licence = _licence_name(found)
        if gpl_only(licence) and not tool:
            sys.exit(f"{found.name} is under the GPL ({licence}). Leave it out.")
        texts = [_read(file) for file in files if _LICENCE_FILE.match(file.name)]
        yield f"{found.name} {found.version}", "\n\n".join([licence, *dict.fromkeys(texts)])
        if crates := sorted(set(_rust_crates(files))):
            yield f"Rust crates in {found.name}", "\n\n".join(crates)


def _rust_crates(files: Iterable[Path]) -> Iterator[str]:
    """Those compiled into a wheel, from its CycloneDX bill of materials."""
    for file in files:
        if file.parent.name != "sboms" or not file.name.endswith((".cyclonedx.json", ".cdx.json")):
            continue
        for crate in json.loads(_read(file)).get("components", ()):
            if (
                not crate.get("purl", "").startswith("pkg:cargo/")
                or crate.get("scope") == "excluded"
            ):
                continue
            stated = (each.get("expression", "") for each in crate.get("licenses", ()))
            licence = " AND ".join(filter(None, stated)) or "see its source"
            if gpl_only(licence):
                sys.exit(f"The crate {crate['name']} in {file} is under the GPL. Leave it out.")
            authors = crate.get("author") or f"the authors of {crate['name']}"
            links = [r["url"] for r in crate.get("externalReferences", ()) if r["type"] == "vcs"]
            title = f"{crate['name']} {crate['version']}: {licence}"
            yield "\n  ".join([title, f"Copyright {authors}", *links])


def _licence_name(found: metadata.Distribution) -> str:
    about = found.metadata
    classes = [each for each in about.get_all("Classifier", []) if each.startswith("License ::")]
    names = [
        *about.get_all("License-Expression", []),
        " OR ".join(each.rpartition(" :: ")[2] for each in classes),
        *about.get_all("License", []),
    ]
    return next(filter(None, names), "").partition("\n")[0]


def _system_packages(bundled: set[Path]) -> Iterator[tuple[str, str]]:
    libraries = [file for file in bundled if file.parts[1:2] in (("lib",), ("usr",))]
    patterns = [f"*/{file.parent.name}/{file.name}" for file in libraries if ".so." in file.name]
    if not (patterns and shutil.which("dpkg-query")):
        return
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    for package in sorted({line.partition(":")[0] for line in owners.stdout.splitlines()}):
        yield package, _read(Path("/usr/share/doc", package, "copyright"))


def _python_licence() -> str:
    files = [
        Path(place, "LICENSE.txt") for place in (sysconfig.get_path("stdlib"), sys.base_prefix)
    ]
    return _read(next(file for file in files if file.exists()))


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
