"""Real corpora, which belong to others and are not part of the project.

They are read from `$TOPOI_DATA/corpora/NAME.jsonl.xz`: one JSON record a line, with `id`, `text`
and, where there is one, `label`. `TOPOI_DATA` defaults to a folder `shared` beside the checkout.
"""

import json
import lzma
import os
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("TOPOI_DATA", Path(__file__).resolve().parents[2] / "shared"))


def path(name: str) -> Path:
    return Path(name) if Path(name).is_file() else DATA / "corpora" / f"{name}.jsonl.xz"


def records(name: str) -> list[dict[str, Any]]:
    with lzma.open(path(name), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
