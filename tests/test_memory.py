import psutil
import pytest

from topoi import TopoiError, checks, memory

V1 = "36 32 0:33 {root} {mount} rw,relatime shared:9 - cgroup cgroup rw,memory"
V2 = "42 32 0:39 {root} {mount} rw,relatime - cgroup2 cgroup2 rw"
NO_V1_LIMIT = 9223372036854771712


@pytest.fixture
def confine(tmp_path, monkeypatch):
    """Lay out the files by which Linux tells a process its control groups."""

    def confine(mount, root, groups, limits):
        (tmp_path / "mountinfo").write_text(mount.format(root=root, mount=tmp_path / r"c\040groups") + "\n")
        (tmp_path / "cgroup").write_text(groups + "\n")
        for name, limit in limits.items():
            path = tmp_path / "c groups" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{limit}\n")

    monkeypatch.setattr(memory, "PROCESS", tmp_path)
    memory.usable.cache_clear()
    yield confine
    memory.usable.cache_clear()


@pytest.mark.parametrize(
    "layout",
    [
        (V2, "/", "0::/", {"memory.max": 10**8}),
        (V2, "/", "0::/pod/job", {"pod/memory.max": 10**8, "pod/job/memory.max": "max", "other/memory.max": 1}),
        (V2, "/", "0::/pod/job", {"pod/memory.max": 10**9, "pod/job/memory.max": 10**8}),
        (V1, "/docker/a", "5:cpu:/\n4:memory:/docker/a", {"memory.limit_in_bytes": 10**8}),
        (V1, "/", "4:memory:/a/b\n0::/", {"a/memory.limit_in_bytes": 10**8, "a/b/memory.limit_in_bytes": NO_V1_LIMIT}),
        (V1, "/pod/a", "4:memory:/pod/a", {"memory.stat": f"cache 0\nhierarchical_memory_limit {10**8}"}),
    ],
)
def test_the_limit_of_a_container_counts(confine, layout):
    confine(*layout)
    checks.enough_memory(10**8, "This", "")
    with pytest.raises(TopoiError, match=r"0\.2 GB.*0\.1 GB"):
        checks.enough_memory(2 * 10**8, "This", "")


@pytest.mark.parametrize(
    "layout",
    [None, (V2, "/", "0::/", {"memory.max": "max"}), (V1, "/", "4:memory:/", {"memory.limit_in_bytes": NO_V1_LIMIT})],
)
def test_without_a_limit_the_installed_memory_counts(confine, layout):
    if layout:
        confine(*layout)
    assert memory.usable() == psutil.virtual_memory().total
