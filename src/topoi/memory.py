"""How much memory this process may use: the machine's, or less in a container."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

PROCESS = Path("/proc/self")

# By version of Linux's control groups: the process's group, and where the groups are mounted.
_VERSIONS = (
    (r"^\d+:(?:\S+,)?memory(?:,\S+?)?:(.*)$", r"^(?:\S+ ){3}(\S+) (\S+) .* - cgroup \S+ \S*\bmemory\b"),
    (r"^0::(.*)$", r"^(?:\S+ ){3}(\S+) (\S+) .* - cgroup2 "),
)
_LIMITS = {
    "memory.max": r"^(\d+)$",
    "memory.limit_in_bytes": r"^(\d+)$",
    "memory.stat": r"^hierarchical_memory_limit (\d+)$",  # Version 1 gives here the limit of parents out of sight.
}


@cache
def usable() -> int:
    """In bytes."""
    limits = [psutil.virtual_memory().total]
    for folder in _groups():
        for name, pattern in _LIMITS.items():
            limits += map(int, re.findall(pattern, _read(folder / name), re.MULTILINE))
    return min(limits)


def _groups() -> Iterator[Path]:
    """The folders of the process's group and of those above it, whose limits hold too."""
    for group_pattern, mount_pattern in _VERSIONS:
        for group in re.findall(group_pattern, _read(PROCESS / "cgroup"), re.MULTILINE):
            for root, mount in re.findall(mount_pattern, _read(PROCESS / "mountinfo"), re.MULTILINE):
                yield from _mounted(PurePosixPath(group), _unescaped(root), Path(_unescaped(mount)))


def _mounted(group: PurePosixPath, root: str, mount: Path) -> list[Path]:
    """A container often sees only the groups under `root`."""
    return [mount / each.relative_to(root) for each in (group, *group.parents) if each.is_relative_to(root)]


def _unescaped(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "surrogateescape")
    except OSError:  # Another system, or no such limit.
        return ""
