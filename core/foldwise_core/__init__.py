"""The Foldwise engine.

The `foldwise` package, the command line, the exported files and the project format are the public
interface. Apart from `__version__`, these modules are internal and may change in any release.
"""

__version__ = "1.2.0"
__all__ = ["__version__"]
