"""Load the numerical libraries when a fit first needs them, and hold each to one thread."""

import importlib
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from threadpoolctl import threadpool_limits

# Windows names only the library that it could not load, not the one that this lacks.
_NO_OPENMP = re.compile(r"libg?omp|lib_lightgbm\.dll")
_GET_OPENMP = "This model needs OpenMP, which this computer lacks. " + {
    "darwin": 'Run "brew install libomp", and start Foldwise again.',
    "win32": "Install the Microsoft Visual C++ Redistributable, and start Foldwise again.",
}.get(sys.platform, "Install libgomp1 (Debian, Ubuntu) or libgomp, and start Foldwise again.")
ARRAY_THREADS = min(4, os.cpu_count() or 1)  # for numpy's and Arrow's work outside the fits
_LOCK = threading.RLock()
_THREAD = threading.local()


@contextmanager
def single_threaded_import() -> Iterator[None]:
    """Wrap the imports of a fit.

    scikit-learn's modules import each other in circles, which two threads cannot do at once.
    A thread limit reaches only libraries that are loaded, and OpenMP keeps one for each thread.
    """
    with _LOCK:
        try:
            yield
        except OSError as error:
            if _NO_OPENMP.search(str(error)):
                raise ImportError(_GET_OPENMP) from error
            raise
        if getattr(_THREAD, "modules", 0) != len(sys.modules):
            threadpool_limits(1)
            # What these warn of is read from the fitted model and told in plain words.
            warnings.filterwarnings("ignore", module=r"sklearn\.|lightgbm\.")
            _THREAD.modules = len(sys.modules)


def preload_libraries() -> None:
    """What the default models need, so that a waiting worker's first fit is quick.

    A library that cannot be loaded fails only the fits that import it.
    """
    for name in ("sklearn.linear_model", "sklearn.tree", "lightgbm"):
        with suppress(ImportError, OSError), single_threaded_import():
            importlib.import_module(name)
