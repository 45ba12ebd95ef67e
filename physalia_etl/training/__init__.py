"""Fitting and evaluating bundles."""
