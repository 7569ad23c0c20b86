"""Replacing several files of a folder together. A journal lets the next run finish what a crash has begun."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path

from topoi.storage.atomic import TEMPORARY, put_in_place, remove, require_closed, write_files
from topoi.storage.containers import Format

logger = logging.getLogger(__name__)

FILE = ".topoi-journal.json"
FORMAT = Format("journal", 1, "Remove it, and write the results again.")


def commit(folder: Path, temporaries: dict[Path, Path], stale: Iterable[Path]) -> None:
    """Put staged files in place and remove the stale ones. The journal takes the temporary files off the list."""
    changes: dict[Path, Path | None] = {**temporaries, **{path: None for path in stale if path.exists()}}
    for path in changes:
        require_closed(path)
    listed = [[path.name, temporary and temporary.name, _stamp(path)] for path, temporary in changes.items()]
    content = json.dumps(FORMAT.stamp() | {"changes": listed}).encode()
    write_files({folder / FILE: lambda file: file.write(content)})
    temporaries.clear()
    _carry_out(folder)


def finish(folder: Path) -> None:
    """Complete any commit that was cut short. No other run may be writing to the folder."""
    if (folder / FILE).exists():
        logger.info("Finishing the results in %s, which an earlier run left half written.", folder)
        _carry_out(folder)


def _carry_out(folder: Path) -> None:
    """A file that has been changed since is somebody's work, and stays."""
    for name, temporary_name, stamp in _changes(folder / FILE):
        path = folder / name
        temporary = None if temporary_name is None else path.resolve().with_name(temporary_name)
        if temporary is not None and not temporary.exists():
            continue
        if _stamp(path) not in (stamp, None):
            logger.warning("%s has been changed since, so it is left as it is.", path)
            if temporary is not None:
                remove(temporary)
        elif temporary is None:
            remove(path)
        else:
            put_in_place(temporary, path)
    remove(folder / FILE)


def _changes(journal: Path) -> list[tuple[str, str | None, list[int] | None]]:
    with FORMAT.reading(journal):
        stored = json.loads(journal.read_bytes())
        FORMAT.check(stored, journal)
        for name, temporary, _ in stored["changes"]:
            if Path(name).name != name or not (temporary is None or Path(temporary).match(TEMPORARY)):
                raise ValueError("it names a file outside its folder")
        return stored["changes"]


def _stamp(path: Path) -> list[int] | None:
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else None
