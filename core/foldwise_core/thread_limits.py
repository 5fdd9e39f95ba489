"""Load the numerical libraries when a fit first needs them, and hold each to one thread."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

_LOCK = threading.RLock()
_THREAD = threading.local()


@contextmanager
def single_threaded_import() -> Iterator[None]:
    """Wrap the imports of a fit.

    scikit-learn's modules import each other in circles, which two threads cannot do at once.
    A thread limit reaches only libraries that are loaded, and OpenMP keeps one for each thread.
    """
    with _LOCK:
        yield
        if getattr(_THREAD, "modules", 0) != len(sys.modules):
            threadpool_limits(1)
            # What these warn of is read from the fitted model and told in plain words.
            warnings.filterwarnings("ignore", module=r"sklearn\.|lightgbm\.")
            _THREAD.modules = len(sys.modules)


def preload_libraries() -> None:
    """What the default models need, so that a waiting worker's first fit is quick."""
    with single_threaded_import():
        import lightgbm  # noqa: F401
        import sklearn.linear_model
        import sklearn.tree  # noqa: F401
