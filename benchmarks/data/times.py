"""Sortable values from a column of dates or numbers. Nothing ambiguous is guessed."""

import pandas as pd

from benchmarks.errors import InputError

_YEAR_LAST = r"(?<![\d/.:-])(\d{1,2})[/. -](\d{1,2})[/. -](\d{4})(?!\d)"


def parse_times(rows: pd.DataFrame) -> pd.Series:
    """`rows["time"]` as numbers or as UTC times. `source` and `line` locate a bad value."""
    values = rows["time"].str.strip().astype(object)

    def refuse(faulty: pd.Series, problem: str) -> InputError:
        first = rows[faulty].iloc[0]
        return InputError(
            f"{first['source']}, line {first['line']}: the time {first['time']!r} {problem}. "
            "Write dates as YYYY-MM-DD."
        )

    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.notna().all():
        # 01022024 and 01.2024 are dates that would sort wrongly as numbers.
        dated = values.str.fullmatch(r"[0-3]?\d[0-3]\d(?:19|20)\d\d|[01]?\d\.(?:19|20)\d\d")
        if dated.all() and not values.str.fullmatch(r"(?:19|20)\d\d[01]\d[0-3]\d").all():
            raise refuse(dated, "looks like a date that ends with its year")
        return numbers
    times = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    if times.notna().all():
        return times

    whole = values.str.contains(r"(?<![\d+])(?:19|20)\d\d(?!\d)") & numbers.isna()
    if not whole.all():
        raise refuse(~whole, "is not a date with a four-digit year")
    # Each file is judged alone, since two may follow different customs.
    for _, own in values.groupby(rows["source"], sort=False):
        parts = own.str.extract(_YEAR_LAST).dropna().map(int).reindex(values.index)
        day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
        if day_first and month_first:
            raise refuse(parts[1] > 12, "has the month first, while others have the day first")
        unclear = parts[0].notna() & (parts[0] != parts[1])
        if not (day_first or month_first) and unclear.any():
            raise refuse(unclear, "could have the day or the month first")
        order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
        values[own.index] = own.str.replace(_YEAR_LAST, order, regex=True)
    times = pd.to_datetime(values, format="mixed", utc=True, errors="coerce")
    if times.isna().any():
        raise refuse(times.isna(), "is not a date")
    return times
