"""Downloading, reading, auditing and splitting labelled text."""
