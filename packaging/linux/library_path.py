"""Runs first in the frozen app, so that the programs it opens keep their own libraries.

The app finds its libraries through LD_LIBRARY_PATH. A browser or file manager that inherited that
would load the app's Qt and OpenSSL, and fail.
"""

import os

os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # a worker then sets the path for itself
