"""Find out how well a model really does.

    run = foldwise.evaluate("customers.csv", target="Churn")
    print(run.verdict)

The names in `__all__` are public, and keep working in later releases. Nothing else is.
"""

from foldwise._run import Recheck, Run, compare, evaluate, load, score
from foldwise_core import __version__
from foldwise_core.errors import UserError

__all__ = ["Recheck", "Run", "UserError", "__version__", "compare", "evaluate", "load", "score"]
