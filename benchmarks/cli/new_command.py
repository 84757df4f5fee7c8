"""Usage: bullybench new family=NAME [to=DIR]

Writes an installable package with a working model and a test, into a new folder.

  family=NAME               lower-case letters and digits, with single hyphens or underscores
  to=DIR                    the folder to create [./NAME]
"""

import shlex


def main(options: dict[str, str]) -> int:
    from benchmarks.plugins.scaffold import NewOptions, model_name, write_package

    parsed = NewOptions.parse(options)
    folder = write_package(parsed)
    # pip would take a bare name for a package to download.
    place = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    print(f"Wrote {place}. Next:\n")
    print(f"  pip install -e {place}")
    print(f"  bullybench check family={parsed.family}")
    print(f"  bullybench run suite=demo models=tfidf-lr,{model_name(parsed.family)}")
    return 0
