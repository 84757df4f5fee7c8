"""Usage: bullybench reproduce paper=NAME [models=A,B] [tasks=T] [the options of run]

Papers: alsuwaylimi, fusionbullynet, hoque, mahdi, muneer.

Runs the paper's recipes under its own protocol and under `clean`, and shows both beside its
claims. A row on partial data, with other members, or with a setting that you changed is marked
as not comparable. Encoders take hours each on a CPU: look at dry_run=true first.
"""

from benchmarks.errors import InputError


def main(options: dict[str, str]) -> int:
    from benchmarks.studies.papers import paper_names
    from benchmarks.studies.reproduce import reproduce

    if "paper" not in options:
        raise InputError(f"reproduce needs paper=NAME, one of {', '.join(paper_names())}.")
    return reproduce(options.pop("paper"), options)
