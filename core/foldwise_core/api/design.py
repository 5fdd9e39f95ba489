"""How the test is made, and the choices that overrule what Foldwise inferred."""

from foldwise_core.design.sentence import describe_test, overrulings

__all__ = ["describe_test", "overrulings"]
