"""Metrics, intervals and significance, all from stored predictions."""
