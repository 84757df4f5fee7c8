"""Usage: bullybench ablate suite=NAME | data=FILE  models=A  [the options of run]

Fits the model under Hoque et al.'s preprocessing conditions EC 1 to 7, and with no preprocessing,
and shows each one's scores and its difference from EC 1, with intervals.
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.options import RunOptions
    from benchmarks.studies.ablate import ablate

    return ablate(RunOptions.parse(options))
