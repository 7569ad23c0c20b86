"""Where the work of a fit is done. Here it is one site, this process; on a cluster, each worker is a site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from topoi.inference.threads import Threads
from topoi.storage.scratch import Scratch

Arguments = Sequence[tuple[Any, ...]]  # For each site.


@dataclass
class Site:
    threads: Threads
    scratch: Scratch
    documents: Any = None  # They never change, and never leave.


class Crew:
    """Each site has documents, and a team: an object with the state that changes as they are worked on."""

    n_sites = 1

    def __init__(self, threads: Threads, scratch: Scratch) -> None:
        self._site = Site(threads, scratch)

    def share_out(self, n_items: int) -> list[range]:
        """A run of items for each site that gets any."""
        n_sites = min(self.n_sites, n_items)
        return [range(*ends) for ends in pairwise(n_items * site // n_sites for site in range(n_sites + 1))]

    def place(self, prepare: Callable[..., Any], arguments: Arguments) -> None:
        """Give each site the documents `prepare(site, *arguments)`."""
        self._site.documents = prepare(self._site, *arguments[0])

    def begin(self, make: Callable[..., Any], arguments: Arguments) -> None:
        """Give each site the team `make(site, *arguments)`."""
        self._team = None  # Frees the last one first.
        self._team = make(self._site, *arguments[0])

    def call(self, method: Callable[..., Any], arguments: Arguments) -> list[Any]:
        """Each site's `method(team, site, *arguments)`."""
        return [method(self._team, self._site, *arguments[0])]

    def close(self) -> None:
        self._team = self._site.documents = None
