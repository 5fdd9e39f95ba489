"""Dated rows as series: one amount for each period."""
