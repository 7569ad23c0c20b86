"""What every reader produces."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Documents:
    """Raw texts, before any cleaning."""

    texts: list[str]
    ids: list[str] | None = None
    metadata: pd.DataFrame | None = None
