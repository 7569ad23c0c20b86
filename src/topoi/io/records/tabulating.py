"""From records, which each name their own fields, to tables."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from topoi.io.chunking import in_parts
from topoi.io.frames import Table
from topoi.messages import some
from topoi.metadata.column_names import TEXT_NAMES, name_key

logger = logging.getLogger(__name__)

Record = dict[str, str]

# A column has a cell for every record, so one for each rare field would take quadratic space.
FEW_COLUMNS = 100  # Up to here, any field gets one.
MOST_COLUMNS = 1000
RARE = 0.01
OTHER_FIELDS = "other_fields"


def tables_of(records: Iterable[Record], source: str, wanted: Collection[str] = ()) -> Iterator[Table]:
    """The records in parts. Where fields are very many, the rare ones share a column, unless they are wanted."""
    needed = {"id", *TEXT_NAMES, *map(name_key, wanted)}
    names: dict[str, None] = {}
    spellings: dict[str, str] = {}
    for part in in_parts(records, lambda record: sum(map(len, record.values()))):
        rare = _rare_fields(part, names, needed)
        if rare and OTHER_FIELDS not in names:
            logger.warning(
                "%s has many rare fields. They share the column %r: %s", source, OTHER_FIELDS, some(sorted(rare))
            )
        table = {name: [""] * len(part) for name in names}
        for number, record in enumerate(part):
            for field, cell in (_folded(record, rare) if rare else record).items():
                if field not in table:
                    # Another spelling of a known field is that field, unless one record has both.
                    known = spellings.setdefault(name_key(field), field)
                    field = field if known in record else known
                if field not in table:
                    table[field] = [""] * len(part)
                table[field][number] = cell
        names = dict.fromkeys(table)
        yield table


def _rare_fields(records: list[Record], known: Collection[str], needed: Collection[str]) -> set[str]:
    counts = Counter(chain.from_iterable(records))
    new = [field for field, _ in counts.most_common() if field not in known]
    if len(known) + len(new) <= FEW_COLUMNS:
        return set()
    common = [field for field in new if counts[field] > max(RARE * len(records), 1) or len(records) == 1]
    room = max(MOST_COLUMNS - len(known), 0)
    return {field for field in set(new).difference(common[:room]) if name_key(field) not in needed}


def _folded(record: Record, rare: set[str]) -> Record:
    kept = {field: cell for field, cell in record.items() if field not in rare}
    others = "; ".join(f"{field}={cell}" for field, cell in record.items() if field in rare)
    return {OTHER_FIELDS: others, **kept}
