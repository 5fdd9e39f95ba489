"""The built-in examples. The welcome page lists them, so this imports nothing heavy."""

from foldwise_core.data.examples.catalogue import EXAMPLES

__all__ = ["EXAMPLES"]
