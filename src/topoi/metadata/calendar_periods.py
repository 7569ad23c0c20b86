"""Cutting years, numbers and dates into round periods."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from topoi import checks

PERIODS = {"D": 1, "W": 7, "M": 30, "Q": 91, "Y": 365}  # In days.


class Cut(NamedTuple):
    starts: pd.Series  # Of each time's period.
    length: str | float | None  # One of PERIODS, or a number. None if the times are as they were.


def cut(times: pd.Series, n_periods: int) -> Cut:
    """Into up to about `n_periods` periods. Other columns stay as they are."""
    n_periods = checks.whole_number("n_periods", n_periods, 1)
    if times.dtype.kind == "M" and times.nunique() > n_periods:
        days = (times.max() - times.min()).days / n_periods
        if period := next((name for name, length in PERIODS.items() if length >= days), None):
            return Cut(times.dt.tz_localize(None).dt.to_period(period).dt.start_time, period)
        times = times.dt.year
    if times.dtype.kind in "iuf" and times.nunique() > n_periods:
        checks.require(np.isfinite(times.dropna()).all(), f"{times.name!r} has an infinite value. Blank or correct it.")
        least = (times.max() - times.min()) / n_periods
        round_widths = 10.0 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        width = next(step for step in round_widths if step >= least)
        return Cut((times // width * width).astype(times.dtype if width >= 1 else float), float(width))
    return Cut(times, None)
