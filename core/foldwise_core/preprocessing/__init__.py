"""Imputation, scaling, encoding and feature selection, fitted on training rows only."""
