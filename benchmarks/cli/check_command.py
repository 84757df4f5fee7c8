"""Usage: bullybench check family=NAME [key=value ...]

Fits a family's models on a tiny task, and tests their probabilities, class order, independence
from batching, odd texts, save and load, and determinism. Exits with 1 if one fails.

  models=A,B                only these, which may be open-ended names such as hf:FOLDER. A model
                            that needs a download or a long fit is checked only if named here
  plugin=FILE.py            add the families of this file
  params.MODEL.NAME=VALUE   set a parameter
  timeout=SECONDS           per model and process [120, or 20 times its estimate if that is more]
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.plugins.check import CheckOptions, run
    from benchmarks.report.terminal import Terminal

    return run(CheckOptions.parse(options), Terminal().say)
