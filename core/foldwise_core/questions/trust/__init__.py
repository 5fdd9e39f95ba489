"""Can I trust it? The checks of results, the harder tests and calibration."""
