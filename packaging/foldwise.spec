# PyInstaller's recipe. build.py runs it, after drawing the icons.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

sys.path.append(SPECPATH)

import contents
import notices
from places import ICON, NOTICES, ROOT

from foldwise_core import __version__
from foldwise_core.export.methods import LIBRARIES

data = [*collect_data_files("foldwise_resources"), (str(ROOT / "docs"), "foldwise_resources/docs")]
data += collect_data_files("lightgbm", includes=["VERSION.txt"])
for name in (*LIBRARIES, "dask", "distributed", "pyarrow"):
    data += copy_metadata(name)

found = Analysis(
    [str(ROOT / "main.py")],
    datas=data,
    hiddenimports=[
        *contents.compiled_modules("sklearn"),
        *contents.compiled_modules("pyreadstat"),
        *contents.compiled_modules("statsmodels"),
        *("pyreadstat.worker", "sklearn.datasets.data", "sklearn.datasets.descr"),
        *("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"),  # pyqtgraph imports these by name
    ],
    excludes=contents.UNUSED_MODULES,
    runtime_hooks=[str(Path(SPECPATH, "linux", "library_path.py"))] * (sys.platform == "linux"),
)
if sys.platform == "linux":
    found.exclude_system_libraries(contents.BUNDLED_LIBRARIES)
files = [entry for entry in found.binaries + found.datas if contents.is_used(entry[0])]
files = [
    (name, source, kind)
    for name, source, kind in files
    if kind != "SYMLINK" or contents.is_used(source)
]
sources = [Path(source) for _, source, kind in [*found.pure, *files] if kind != "SYMLINK"]
NOTICES.write_text(notices.for_files(sources), encoding="utf-8")
files.append((NOTICES.name, str(NOTICES), "DATA"))

modules = PYZ(found.pure)


def program(name, console):
    icon = str(ICON.with_suffix(".ico")) if sys.platform == "win32" else None
    return EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# On Windows a program has a console always or never, so the window gets a program of its own.
programs = [program("foldwise", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("foldwise-window", console=False))
folder = COLLECT(*programs, files, name="foldwise", upx=False)

if sys.platform == "darwin":
    project = "org.foldwise.project"
    BUNDLE(
        folder,
        name="Foldwise.app",
        icon=str(ICON.with_suffix(".icns")),
        bundle_identifier="org.foldwise.Foldwise",
        version=__version__,
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Foldwise project",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [project],
                },
                {
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": ["public.delimited-values-text", "public.spreadsheet"],
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeDescription": "Foldwise project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["foldwise"]},
                }
            ],
        },
    )
