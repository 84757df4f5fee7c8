"""The built-in model families. They use the harness through `benchmarks.api` alone."""
