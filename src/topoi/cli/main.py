"""The `topoi` command. Each command imports the library when it runs, to keep `--help` quick."""

import atexit
import gc
import os
import signal
import sys

from cyclopts import App, CycloptsError, Parameter

import topoi
from topoi.cli import (
    apply_command,
    corpus_commands,
    edit_command,
    evaluate_command,
    explore_command,
    fit_command,
    open_command,
    terminal,
)

OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = App(
    "topoi",
    help="Learn what documents are about.",
    version=f"topoi {topoi.__version__}",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
)
app.command(fit_command.demo, sort_key=0)
app.command(corpus_commands.inspect, sort_key=1)
app.command(fit_command.fit, sort_key=2)
app.command(open_command.open, sort_key=3)
app.command(apply_command.apply, sort_key=4)
app.command(apply_command.report, sort_key=5)
app.command(edit_command.edit, sort_key=6)
app.command(explore_command.explore)
app.command(evaluate_command.evaluate, sort_key=8)
app.command(evaluate_command.compare, sort_key=9)
app.command(corpus_commands.convert, sort_key=10)


def main() -> None:
    # Importing makes a million objects that are never garbage. Searching them took a quarter of a short run.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Ending by an exception removes temporary files; the default action would leave them.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with terminal.showing_messages():
            app(sys.argv[1:], exit_on_error=False, print_error=False)
    except (topoi.TopoiError, CycloptsError) as error:
        terminal.say(f"Error: {error}")
        sys.exit(2 if isinstance(error, CycloptsError) else 1)
    except MemoryError:
        terminal.say("Error: out of memory. Use fewer topics or less text.")
        sys.exit(1)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
