"""How every kernel is compiled: without the GIL, once, and cached on disk where possible."""

import hashlib
import inspect
import logging
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import numba
from numba.core import base, caching, event
from numba.core.runtime import rtsys

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)

_COMPILED_CODE = re.compile(rb"^(@kernel|@inlined|import numba|from numba)", re.MULTILINE)


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` at its first call. Fast-math stays off, so every CPU gives the same bits."""
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        _announcer.cached = False  # No folder can be written; the kernel still runs.
    return cast(Callable[Arguments, Result], compiled)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A step of a kernel, merged into its caller. It may not allocate, so it counts no references."""
    compiled = numba.njit(function, forceinline=True, error_model="numpy", no_cpython_wrapper=True, _nrt=False)
    return cast(Callable[Arguments, Result], compiled)


class _Cache(caching.FunctionCache):
    """Numba watches only a kernel's own file. This also watches the files that its steps and constants come from."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = _digest(Path(inspect.getfile(function)).parent, "*.py") + _digest(Path(__file__).parents[1], "**/*.py")
        # In the name too: Numba unpickles an index before it checks the stamp, and an old one may name lost modules.
        name = f"{self._impl.filename_base}.{stamp}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, name, stamp)

    def load_overload(self, signature: object, context: base.BaseContext) -> object:
        """Numba would first load all that it needs to compile. To run cached code, its allocator is enough."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
        return None


@cache
def _digest(folder: Path, pattern: str) -> str:
    """Of those of these files that hold compiled code."""
    sources = (path.read_bytes() for path in sorted(folder.glob(pattern)))
    return hashlib.sha256(b"".join(filter(_COMPILED_CODE.search, sources))).hexdigest()[:8]


class _Announcer(event.Listener):
    """Explains the pause when the first kernel is compiled. Cache hits raise no event."""

    cached = True
    announced = False

    def on_start(self, event: event.Event) -> None:
        # Other libraries' functions come here too, and a generated one has no module.
        if not self.announced and str(event.data["dispatcher"].py_func.__module__).startswith("topoi."):
            self.announced = True
            logger.info(
                "Compiling for this CPU; %s.",
                "this happens once" if self.cached else "set NUMBA_CACHE_DIR to a writable folder to keep the result",
            )

    def on_end(self, event: event.Event) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)
