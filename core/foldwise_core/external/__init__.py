"""Predictions that were made elsewhere, turned into `Results`."""
