"""The leaderboard as Markdown or LaTeX, ready for a paper."""

import re
from collections.abc import Mapping, Sequence

from benchmarks.report.board import Record
from benchmarks.report.contests import Contest

_HEADS = (
    *("Model", "Accuracy", "Macro-F1", "95% interval", "Weighted F1", "AUC"),
    *("Fit (s)", "Texts/s", "Size (MB)"),
)
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # At the start of a row, these would be read as options of the line break before it.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "†": r"$^\dagger$",
        "–": "--",
    }
)


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"


def figure(value: float | None) -> str:
    """A measurement, with three significant digits or as a whole number."""
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def markdown(contest: Contest, caveats: Sequence[str] = ()) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", " ".join(text.split()))

    rows = [list(map(escape, _HEADS)), [":--", *["--:"] * (len(_HEADS) - 1)]]
    for row in contest.scored:
        form = "**{}**" if row is contest.best else "{}"
        rows.append([cell and form.format(escape(cell)) for cell in _cells(row)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### {escape(contest.title)}\n\n{table}\n\n{escape(_caption(contest, caveats))}\n"


def latex(contest: Contest, caveats: Sequence[str] = ()) -> str:
    def line(cells: Sequence[str], form: str = "{}") -> str:
        return " & ".join(form.format(escape(cell)) for cell in cells) + r" \\"

    def escape(text: str) -> str:
        return " ".join(text.split()).translate(_LATEX)

    lines = [
        r"\begin{table*}[t]",
        r"\centering\small",
        rf"\caption{{{escape(f'{contest.title}. {_caption(contest, caveats)}')}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(_HEADS) - 1)}}}",
        r"\toprule",
        line(_HEADS),
        r"\midrule",
        *(line(_cells(r), r"\textbf{{{}}}" if r is contest.best else "{}") for r in contest.scored),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def render(form: str, found: Sequence[Contest], tasks: Mapping[str, Record]) -> str:
    """A table for each contest, in the form `markdown` or `latex`."""
    write = {"markdown": markdown, "latex": latex}[form]
    return "\n".join(write(one, tasks.get(one.task, {}).get("caveats", ())) for one in found)


def _cells(row: Record) -> list[str]:
    def score(name: str) -> str:
        spread = percent(row[f"{name}_sd"])
        return percent(row[name]) + (spread and f" ± {spread}")

    return [
        row["name"] + ("†" if row["tied_with_best"] else ""),
        score("accuracy"),
        score("f1_macro"),
        "–".join(filter(None, map(percent, (row["f1_macro_lo"], row["f1_macro_hi"])))),
        percent(row["f1_weighted"]),
        "" if row["auc"] is None else f"{row['auc']:.3f}",
        *(figure(row[name]) for name in ("fit_seconds", "texts_per_second", "size_mb")),
    ]


def _caption(contest: Contest, caveats: Sequence[str]) -> str:
    scored, parts = contest.scored, []
    if scored:
        parts.append(
            f"Accuracy and F1 in percent, on {scored[0]['n_test']:,} test rows; the interval is "
            "macro-F1's, from a bootstrap over groups."
        )
    if any(row["f1_macro_sd"] is not None for row in scored):
        parts.append("± is the standard deviation over seeds.")
    if any(row["tied_with_best"] for row in scored):
        parts.append("† The best, or not told apart from it (paired bootstrap, Holm-corrected).")
    if contest.protocol != "clean":
        parts.append("Rows are split at random, so copies of a text may leak into the test.")
    if contest.hardware:
        parts.append(f"Timed on {'; '.join(contest.hardware)}.")
    parts += [f"Note: {caveat}." for caveat in caveats]
    if missing := [f"{row['name']} ({row['status']})" for row in contest.unscored]:
        parts.append(f"No result: {', '.join(missing)}.")
    return " ".join(parts)
