"""The three questions that only the user can answer."""

KNOWN = "Would you have these columns at the moment of predicting?"
BALANCED = "Were rows sampled or added to balance the classes?"
PICKED = "Were the inputs picked by looking at all of these rows?"
