"""One file for each shape of figure, and the view that shows any of them."""
