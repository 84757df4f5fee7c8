"""Compare cyberbullying detectors on the same rows."""
