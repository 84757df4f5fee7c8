"""Usage: bullybench publish [from=DIR,DIR] [to=DIR] [key=value ...]

Merges runs into a static site: TO/index.html, and for each suite its leaderboard, predictions,
tables, manifest and report. No comment and no path of this machine is written.

  from=results/local        folders of runs, or published ones; a later folder's row wins
  tables=DIR,DIR            folders of which only the studies' tables are taken, not the rows
  to=results                the site's folder
  suites=A,B                only these
  reports=false             leave out the 5 MB reports, as for a board kept in git
  allow=stale               publish rows made by other code than this, and mark them
        loss                drop published rows and tables that from= lacks
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.report.publish import PublishOptions, publish
    from benchmarks.report.terminal import Terminal

    parsed, terminal = PublishOptions.parse(options), Terminal()
    for suite, rows in publish(parsed).items():
        terminal.say(f"{suite}: {rows} {'row' if rows == 1 else 'rows'}")
    terminal.say(f"Site: {parsed.to / 'index.html'}")
    return 0
