"""One file for each shape of chart: a figure in, pyqtgraph items out."""
