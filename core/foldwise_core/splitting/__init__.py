"""Train/test splits that respect classes, groups and time."""
