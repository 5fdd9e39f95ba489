"""The lazy cache over the results of a run, which every question shares."""
