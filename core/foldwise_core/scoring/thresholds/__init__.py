"""From scores to decisions: the rules that pick a threshold, and what acting earns."""
