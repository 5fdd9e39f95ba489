"""The catalogue of models, and the preparation that each one needs."""
