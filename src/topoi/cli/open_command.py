"""The command that serves the workbench."""

from itertools import count
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from topoi.cli import terminal
from topoi.cli.options import AT_HOME, Reading
from topoi.errors import MissingFileError


def open(
    folder: Annotated[Path | None, AT_HOME, Parameter(name="DIR")] = None,
    input: str | None = None,
    /,
    *,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535), show_default=False)] = 0,
    no_browser: bool = False,
    reading: Reading = Reading(),
) -> None:
    """Read the documents and reshape the topics in your browser. It prints its address, and serves until Ctrl-C.

    Args:
        folder: The results of a fit. With none, the page asks for a file and fits it.
        input: The model's documents, if the folder does not hold them.
        port: By default, any that is free.
        no_browser: Only print the address.
    """
    import threading
    import webbrowser

    from topoi import checks
    from topoi.cli import output_folder
    from topoi.workbench.server import Server, listen
    from topoi.workbench.shared_state import SharedState

    if folder is not None and not folder.is_dir():
        raise MissingFileError(f"There is no folder {folder}. Name the results of a fit, or none to start from a file.")
    checks.require(input or reading == Reading(), "Options for reading are for an INPUT. Give one, or leave them out.")
    folder = folder or _new_folder()
    with listen(port) as listening, output_folder.claim(folder):
        with terminal.progress_bar("Opening"):
            server = Server(SharedState(folder, reading.source(input) if input else None), listening)
        print(server.guard.address, flush=True)
        terminal.say(f"Each step is saved in {folder}. Ctrl-C stops the workbench.")
        if not no_browser:  # In a thread, since some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.guard.address_for_once()], daemon=True).start()
        server.serve_until_stopped()


def _new_folder() -> Path:
    names = ("topoi-out" if number == 1 else f"topoi-out-{number}" for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())
