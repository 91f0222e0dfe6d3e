"""Metrics, cross-validation, sweeps, comparisons and saved runs."""
