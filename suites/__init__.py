"""Data for the harness: datasets, tasks, presets, paper recipes and the demo comments."""
