"""Usage: bullybench stress suite=NAME | data=FILE harmless=CLASS models=A,B [key=value ...]

Tries fitted models on texts unlike their test rows, and writes OUT/SUITE/tables/stress-NAME.csv.
Stored fits are reused, and the options of `run` apply.

  checks=NAME,NAME          [all four]
      hatecheck             HateCheck in English and Arabic, by functionality and target group
      identity              false alarms on harmless mentions of an identity
      spelling              the test texts masked, spaced, in look-alike letters and stretched
      transfer              the other datasets of the language, overlap removed
  harmless=CLASS,CLASS      the classes that mean no abuse; a suite knows its own
  sample=2000               the most texts taken from the test rows, and from each other dataset
  download=false            use only the datasets that are already in data_dir
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.report.terminal import Terminal
    from benchmarks.stress.battery import StressOptions, stress

    return stress(StressOptions.parse(options), Terminal())
