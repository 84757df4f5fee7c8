"""Usage: bullybench run suite=NAME | data=FILE [key=value ...]

Fits models, times them, and writes OUT/SUITE/leaderboard.csv and report.html.

What to run
  suite=NAME  tasks=T,T     a built-in suite (`list suites`), or some of its tasks
  data_dir=DIR              where datasets lie [BENCHMARKS_DATA, else the user's cache]
  preset=standard           quick, standard or full
  models=A,B                these in place of a preset (`list models`)
  from=results              the published boards that `published:MODEL` is read from
  plugin=FILE.py            add the models of this file

Your own file: CSV, TSV, Excel, JSON Lines or Parquet
  data=FILE  text=COLUMN  label=COLUMN  header=false  sheet=NAME  encoding=NAME
  test=FILE  validation=FILE  group=COLUMN  time=COLUMN  language=bn|ar|en

How to fit
  seeds=1  folds=1          repeat training; cross-validate
  protocol=clean            or paper: a random split of the rows, leaks included
  preprocess=STEP,STEP      or none
  balance=none              weights, smote, adasyn or paraphrase
  params.MODEL.NAME=VALUE   set a parameter
  tune=TRIALS               search each model's parameters on validation

Where and how long
  out=results/local         results, and the store that spares repeated work
  device=auto               cpu or cuda
  executor=local            or ray
  threads=N                 most cores for one fit, so that several run side by side [all]
  timeout=SECONDS           per job [an hour, or 20 times its estimate if that is more]
  dry_run=true              show the plan and stop
  reuse=stale               accept fits made by earlier code, and mark their rows
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.options import RunOptions

    parsed = RunOptions.parse(options)

    from benchmarks.runner import run

    return run(parsed)[1]
