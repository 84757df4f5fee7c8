"""Usage: bullybench audit suite=NAME | data=FILE [key=value ...]

Reports classes, lengths, scripts, duplicates, conflicting labels, overlap between splits and with
the datasets on disk, tokens that give a label away, and the likeliest wrong labels.

  format=text               or json
  top=10                    the length of each list of examples
  texts=false               true shows the texts of the rows that are listed

The rows are chosen as for `run`
  suite=NAME  tasks=T,T  data_dir=DIR
  data=FILE  text=COLUMN  label=COLUMN  header=false  sheet=NAME  encoding=NAME
  test=FILE  validation=FILE  group=COLUMN  time=COLUMN  language=bn|ar|en
"""

import json


def main(options: dict[str, str]) -> int:
    from benchmarks.audit.findings import AuditOptions, audit

    parsed = AuditOptions.parse(options)
    report = audit(parsed)
    if parsed.format == "json":
        print(json.dumps(report, indent=1, allow_nan=False))
    else:
        from benchmarks.audit.show import show
        from benchmarks.report.terminal import Terminal

        show(report, Terminal())
    return 0
