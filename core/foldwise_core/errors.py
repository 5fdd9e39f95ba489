"""The two ways in which work ends early without being a bug."""


class UserError(Exception):
    """Input that cannot be used. The message names the cause, the place and the remedy."""


class Cancelled(Exception):
    """The user stopped a job that has no partial result to keep."""
