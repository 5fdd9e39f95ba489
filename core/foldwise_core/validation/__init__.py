"""From a study to splits, fits and a stream of progress."""
