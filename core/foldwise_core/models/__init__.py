"""The models: each is a `ModelSpec` beside its fit function."""
