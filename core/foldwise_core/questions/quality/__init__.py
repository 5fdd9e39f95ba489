"""How good is it? The scores, and the charts of what a model gets right and wrong."""
