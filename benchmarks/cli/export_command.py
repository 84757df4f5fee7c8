"""Usage: bullybench export suite=NAME | data=FILE to=DIR [key=value ...]

Writes one fitted model as a self-contained folder, with a model card, for `predict` and
benchmarks.load(DIR). Stored fits are reused, and every option of `run` applies.

  to=DIR                    a new or empty folder, or an earlier export to replace
  task=T                    [the suite's first]
  model=A                   this model [the leaderboard's best on validation]
  models=A,B  preset=NAME   run these, and choose among them
  max_latency_ms=N          only a model whose median time for one text is within N
  positive=CLASS min_precision=P
                            predict CLASS above a threshold that has this precision on validation
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.export.exporter import ExportOptions, export
    from benchmarks.report.terminal import Terminal

    export(ExportOptions.parse(options), Terminal())
    return 0
