"""Usage: bullybench compare suite=NAME | data=FILE  models=A,B  [the options of run]

Shows the difference between two models with its interval, McNemar's test, and what they mean.
A model that isn't stored yet is fitted first. `published:MODEL` takes a rival's predictions
from the boards under from=DIR [results].
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.options import RunOptions
    from benchmarks.studies.compare import compare

    return compare(RunOptions.parse(options))
