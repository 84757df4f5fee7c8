"""The tokeniser and the named preprocessing steps."""
