"""Usage: bullybench predict model=DIR data=FILE to=FILE [key=value ...]

Writes every row and column of a file of any length, then `prediction` and `p_<class>`.

  model=DIR                 a folder that `export` wrote
  data=FILE                 CSV, TSV, Excel, JSON Lines or Parquet
  to=FILE                   .csv, .tsv, .jsonl or .parquet
  text=COLUMN  header=false  sheet=NAME  encoding=NAME
  plugin=FILE.py            the file that defines the model, if one did
  device=auto               cpu or cuda
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.export.scoring import PredictOptions, predict
    from benchmarks.report.terminal import Terminal

    predict(PredictOptions.parse(options), Terminal())
    return 0
