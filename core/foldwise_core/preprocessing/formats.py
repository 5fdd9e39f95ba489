"""The formats in which a model can ask for its inputs."""

from __future__ import annotations

from typing import Literal

# How a model wants its inputs.
# none    nothing but the number of rows
# linear  scaled numbers, one column for each category value, words; sparse where that is smaller
# dense   the same, but never sparse: words are reduced to a few directions
# trees   unscaled numbers, one ordered code for each category column, words
# parts   numbers, categories and words kept apart, as a `SplitMatrix`
# raw     the `Inputs` as they are, for an ensemble, whose members prepare their own
InputFormat = Literal["none", "raw", "linear", "dense", "trees", "parts"]
