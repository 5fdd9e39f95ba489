"""Forecasts of many series at once. Arrays go by series, then by period."""
