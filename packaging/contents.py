"""What goes into the frozen app beyond what PyInstaller finds, and what stays out."""

from __future__ import annotations

import re
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

UNUSED_MODULES = [
    # These link to libraries under the GPL.
    *("readline", "_gdbm", "_dbm"),
    *("tkinter", "_tkinter", "curses", "_curses", "sqlite3", "_sqlite3", "pydoc_data"),
    # Tools that share the .venv, and that libraries import only if they can.
    *("pytest", "_pytest", "hypothesis", "mypy", "mypyc", "setuptools", "pkg_resources", "pip"),
    *("pygments", "rich", "openpyxl", "PyInstaller"),
    *("hf_xet", "huggingface_hub.cli", "huggingface_hub.inference", "onnxruntime.transformers"),
    *("dask.array", "dask.bag", "dask.dataframe", "distributed.dashboard"),
    *("pyarrow.flight", "pyarrow._flight", "pyarrow.substrait", "pyarrow._substrait"),
    *("pyarrow._azurefs", "pyarrow._gcsfs", "pyarrow._s3fs", "pyarrow._hdfs"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtUiTools", "PySide6.QtPrintSupport"),
]

# Linux libraries that a desktop may lack, or have in another version. The rest (X11, OpenGL,
# GLib, fonts, the C++ runtime) must be the desktop's own, to match its drivers and settings.
BUNDLED_LIBRARIES = [
    *("libxcb-cursor.*", "libxcb-icccm.*", "libxcb-image.*", "libxcb-keysyms.*", "libxcb-xkb.*"),
    *("libxcb-render-util.*", "libxcb-util.*", "libxkbcommon*", "libgomp.*"),
    *("libssl.*", "libcrypto.*", "libffi.*", "libbz2.*", "liblzma.*", "libmpdec.*", "libexpat.*"),
]

_UNUSED_FILES = re.compile(
    "|".join(
        [
            r"arrow_(python_)?(flight|azure|gcs|s3)\b",
            r"^onnxruntime/capi/(libonnxruntime\.|onnxruntime\.dll)",  # a second copy
            r"^pyarrow/(include|includes|src|tests)/|_pyarrow_cpp_tests",
            r"^pyarrow/libarrow_python\w*\.so(\.\d+\.\d+\.\d+)?$",  # copies under other names
            r"\.(pyx|pxd|pxi|pyi|tp|h|c|cc|cpp|lib|a)$",
            r"^sklearn/.*(tests|images)/|^distributed/(http/static|dashboard|.*tests)/",
            r"^PySide6/(Qt/)?translations/|opengl32sw",
            r"(?i:^(ucrtbase|api-ms-win-[\w-]+)\.dll$)",  # parts of Windows 10 itself
            r"^foldwise_resources/docs/.*\.pyc?$",
            r"/plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/",
            r"/plugins/wayland-graphics-integration",
            r"/plugins/imageformats/(lib)?q(?!svg|ico|jpeg)",
            r"/plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc|direct2d)",
            r"virtualkeyboard|Qt6?(VirtualKeyboard|Qml|Quick|Pdf|Network|EglF[Ss])",
        ]
    )
)


def is_used(name: str) -> bool:
    return not _UNUSED_FILES.search(Path(name).as_posix())


def compiled_modules(package: str) -> list[str]:
    """Compiled modules import each other where PyInstaller cannot see it."""
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent
    files = [file.relative_to(folder) for file in folder.rglob(f"*{EXTENSION_SUFFIXES[-1]}")]
    return [
        ".".join([package, *file.parent.parts, file.name.partition(".")[0]])
        for file in files
        if not any(part.startswith(".") for part in file.parts)
    ]
