"""What is in a labelled dataset, and what in it would mislead a comparison of models."""
