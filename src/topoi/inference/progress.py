"""How a fit tells its caller that it is getting on."""

from collections.abc import Callable

Progress = Callable[[str, int], None]  # The stage's name, and the passes made so far.


def silent(stage: str, n_done: int) -> None:
    pass
