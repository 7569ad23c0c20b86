"""Dates as people write them.

A column has far fewer days than times. So the time of day is taken off, and each day is read once.
"""

import re
from collections.abc import Collection
from datetime import datetime

import pandas as pd

from topoi.errors import InputError
from topoi.metadata import month_names
from topoi.metadata.column_names import is_identifier

LONGEST = 70
FIRST_COMPACT = 1700_01_01
LAST_COMPACT = 2199_12_31
UNIX_SECONDS = (3e8, 4e9)  # 1979 to 2096. Smaller numbers are likelier to be durations.

_ZONES = {  # Hours east of Greenwich.
    "Z": 0,
    "UT": 0,
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "IST": 5.5,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
_CLOCK = re.compile(
    r"(?:T|\b(?:at|um|à|a las) |(?P<dotted>\b(?:kl\.?|klo|pukul) )|(?<![0-9]))(?P<hour>[01]?[0-9]|2[0-3])"
    r"(?:(?:(?(dotted)[:.]|[:h時时点])|\.(?=.. Uhr))(?P<minute>[0-5][0-9])分?|(?=\s?[AaPp]\.?[Mm]\b))"
    r"(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?(?![0-9])"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\b\.?| Uhr)?"
    rf"(?:\s?(?P<zone>{'|'.join(_ZONES)})\b)?"
    r"(?:\s?(?P<sign>[-+])(?P<hours>[01]?[0-9]):?(?P<minutes>[0-5][0-9])?\b)?"
    r"(?: \([A-Za-z ]+\))?"
)
_ISO = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}")
_YEAR_FIRST = re.compile(r"([12][0-9]{3})[-/.年년] ?([0-9]{1,2})[-/.月월] ?([0-9]{1,2})[.日일]?")
_YEAR_LAST = re.compile(r"(?:[A-Za-z]{2,9}[.,]? )?([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([12][0-9]{3}|[0-9]{2})")
_MONTH = re.compile(r"([12][0-9]{3})[-/]([0-9]{1,2})|([0-9]{1,2})/([12][0-9]{3})")
_VERSION = re.compile(r"(?:[0-9]\.[0-9]{1,2}|[0-9]{2}\.[0-9])\.[0-9]{2}")
_WORD = re.compile(r"[^\W\d_]{3}|[月월]")
_HAS_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])|^[0-9]{1,2}\W{1,2}[^\W\d]+\W{1,2}[0-9]{2}$|, ?'?[0-9]{2}$")
_NAME_OF_TIME = re.compile(
    r"dat(?:e|um)|time|created|posted|published|utc|epoch|(?:\b|_)(?:at|ts|day)\b", re.IGNORECASE
)

Days = dict[str, datetime | None]


class AmbiguousOrderError(ValueError):
    """The dates can be read with the day or the month first. The argument is one of them."""

    @property
    def advice(self) -> str:
        return f"dates such as {self} may have the day or the month first. Write them as 2024-12-31."


def may_be_date(cell: str) -> bool:
    if len(cell) > LONGEST:
        return False
    day, _ = _day_and_time(cell)
    is_in_numbers = any(form.fullmatch(day) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH))
    return is_in_numbers or _may_name_month(day) or bool(_ISO.match(cell))


def dates_of(cells: list[str]) -> pd.Series:
    """A time for each cell, in UTC if it has a zone, or NaT."""
    if all(map(_ISO.match, cells)):
        times = pd.to_datetime(pd.Series(cells), format="ISO8601", errors="coerce", utc=True)
        if times.notna().all():
            return times.dt.tz_localize(None)
    days, seconds = zip(*map(_day_and_time, cells), strict=True)
    in_digits = {day: _in_digits(day) for day in dict.fromkeys(days)}
    known = _in_numbers(in_digits.values())
    midnights = pd.Series([known.get(in_digits[day]) for day in days], dtype="datetime64[us]")
    return midnights + pd.to_timedelta(seconds, unit="s").round("us").as_unit("us")


def if_times(column: pd.Series) -> pd.Series:
    """As dates in UTC, if a column holds times as objects or as numbers. Any other column stays as it is."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    if isinstance(column.dtype, pd.DatetimeTZDtype) or pd.api.types.infer_dtype(column) in ("date", "datetime"):
        return pd.to_datetime(column, errors="coerce", utc=True).dt.tz_localize(None)
    name = str(column.name)
    if column.dtype.kind not in "iuf" or is_identifier(name) or not column.count():
        return column
    numbers = column.astype(float)
    if numbers.min() < FIRST_COMPACT:
        return column
    times = _from_numbers(numbers)
    # Any large number could be a Unix time, but few span several months as 20241231 and 20250101 do.
    spans_months = numbers.max() <= LAST_COMPACT and (numbers // 100).nunique() > 1
    return times if times.count() == numbers.count() and (spans_months or _NAME_OF_TIME.search(name)) else column


def as_dates(cells: pd.Series) -> pd.Series:
    """For a column that is known to hold times, though it may still be text: a date for each cell, or NaT."""
    cells = if_times(cells)
    if cells.dtype.kind == "M":
        return cells.dt.as_unit("us")
    codes, distinct = pd.factorize(cells.astype(str).where(cells.notna()).astype(object))
    spelled = pd.Series([*(cell.strip() for cell in distinct), ""], dtype=object)  # An empty cell has the code -1.
    numbers = pd.to_numeric(spelled, errors="coerce")
    times = _from_numbers(numbers)
    if (is_written := numbers.isna() & (spelled != "")).any():
        try:
            times[is_written] = dates_of(spelled[is_written].tolist()).to_numpy("datetime64[us]")
        except AmbiguousOrderError as example:
            raise InputError(f"In {cells.name!r}, {example.advice}") from None
    return times.iloc[codes].set_axis(cells.index).rename(cells.name)


def as_numbers(times: pd.Series, like: float) -> pd.Series:
    """For a model that was fitted on numbers, of which `like` is one: years, 20241231 or a Unix time."""
    if like < FIRST_COMPACT:
        return times.dt.year + (times.dt.day_of_year - 1) / (365 + times.dt.is_leap_year)
    if like <= LAST_COMPACT:
        return times.dt.year * 10_000.0 + times.dt.month * 100 + times.dt.day
    return (times - pd.Timestamp(0)) / pd.Timedelta(1, "s" if like <= UNIX_SECONDS[1] else "ms")


def _from_numbers(numbers: pd.Series) -> pd.Series:
    """Each of 20241231, and of seconds or milliseconds since 1970. The three do not overlap."""
    compact = numbers.where(numbers.between(FIRST_COMPACT, LAST_COMPACT) & (numbers % 1 == 0))
    times = pd.to_datetime(compact.astype("Int64").astype(str), format="%Y%m%d", errors="coerce").dt.as_unit("us")
    for unit, in_second in ("s", 1), ("ms", 1000):
        unix = numbers.where((numbers / in_second).between(*UNIX_SECONDS))
        times = times.fillna(pd.to_datetime(unix, unit=unit).dt.as_unit("us"))
    return times


def _day_and_time(cell: str) -> tuple[str, float]:
    """The cell without its time of day, and that in seconds."""
    if len(cell) > LONGEST:
        return "", 0
    clock = _CLOCK.search(cell)
    if clock is None:
        return cell, 0
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "Pp")
    if clock["sign"]:
        east = int(f"{clock['sign']}1") * (int(clock["hours"]) + int(clock["minutes"] or 0) / 60)
    else:
        east = _ZONES.get(clock["zone"], 0)
    second = float((clock["second"] or "0").replace(",", "."))
    day = f"{cell[: clock.start()]} {cell[clock.end() :]}".strip(" ,-·")
    return day, 3600 * (hour - east) + 60 * int(clock["minute"] or 0) + second


def _in_numbers(days: Collection[str]) -> Days:
    known: Days = {}
    year_last = {}
    for day in days:
        if match := _YEAR_FIRST.fullmatch(day):
            known[day] = _day(*map(int, match.groups()))
        elif match := _MONTH.fullmatch(day):
            known[day] = _day(int(match[1] or match[4]), int(match[2] or match[3]), 1)
        elif (match := _YEAR_LAST.fullmatch(day)) and not _VERSION.fullmatch(day):
            year_last[day] = (int(match[1]), int(match[2]), int(match[3]))
    return known | _in_one_order(year_last)


def _in_one_order(days: dict[str, tuple[int, int, int]]) -> Days:
    """The whole column has the day first or the month first: whichever makes more of it dates."""
    firsts = {first for first, _, _ in days.values()}
    lasts = {last for _, _, last in days.values()}
    if len(lasts) > max(12, 3 * len(firsts)) and max(lasts) <= 31:  # As in 18-07-31, the last is the day.
        return {day: _day(*numbers) for day, numbers in days.items()}
    day_first = {day: _day(year, second, first) for day, (first, second, year) in days.items()}
    month_first = {day: _day(year, first, second) for day, (first, second, year) in days.items()}
    lead = sum(map(bool, day_first.values())) - sum(map(bool, month_first.values()))
    has_dots = all("." in day for day in days)  # Those who write dots put the day first.
    if lead == 0 and day_first != month_first and not has_dots:
        raise AmbiguousOrderError(next(day for day in days if day_first[day] != month_first[day]))
    return day_first if lead >= 0 else month_first


def _day(year: int, month: int, day: int) -> datetime | None:
    try:
        return datetime(_in_century(year), month, day)
    except ValueError:
        return None


def _in_century(year: int) -> int:
    """A year of two digits lies between 1969 and 2068, as in POSIX."""
    return year if year > 99 else year + (1900 if year >= 69 else 2000)


def _may_name_month(day: str) -> bool:
    return len(day.split()) <= 6 and bool(_WORD.search(day) and _HAS_YEAR.search(day))


def _in_digits(day: str) -> str:
    """`Tuesday, 31 July 2018` as `2018/7/31`. What is no date in words stays as it is."""
    if not _may_name_month(day):
        return day
    tokens = month_names.tokens_of(day)
    numbers = [token for token in tokens if token.isdecimal()]
    words = set(tokens) - set(numbers)
    names = words - month_names.fillers()
    if not names and (len(numbers) == 3 or "月" in words):  # As in `2018-07-31, Tuesday` and `2018年7月`.
        return ("." if "." in day else "/").join(numbers)
    if not names or len(numbers) == 1:  # `mar` is Tuesday only beside a day of another month.
        names |= words & month_names.months().keys()
    if len(names) != 1 or not (month := month_names.months().get(names.pop())):
        return day
    match numbers:
        case [year] if int(year) > 31:
            return f"{_in_century(int(year))}/{month}"
        case [year, of_month] if int(year) > 31:
            return f"{_in_century(int(year))}/{month}/{int(of_month)}"
        case [of_month, year]:
            return f"{_in_century(int(year))}/{month}/{int(of_month)}"
    return day
