"""The `topoi` command. Each command imports the library when it runs, to keep `--help` quick."""

import os
import signal
import sys

from cyclopts import App, CycloptsError, Parameter

import topoi
from topoi.cli import exploring, judging, modelling, preparing, terminal

app = App(
    "topoi",
    help="Learn what documents are about.",
    version=f"topoi {topoi.__version__}",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
)
COMMANDS = (
    *(modelling.demo, preparing.inspect, modelling.fit, modelling.apply, modelling.report, modelling.edit),
    *(exploring.explore, judging.evaluate, judging.compare, preparing.convert),
)
for position, command in enumerate(COMMANDS):
    app.command(command) if isinstance(command, App) else app.command(command, sort_key=position)


def main() -> None:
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
