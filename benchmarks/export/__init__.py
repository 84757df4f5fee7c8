"""Using a fitted model: on new texts, as a folder of its own, and on a whole file."""
