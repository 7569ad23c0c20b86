"""The commands that look at a corpus, and carry it to other tools."""

from pathlib import Path
from typing import Literal

import topoi
from topoi.cli import terminal
from topoi.cli.options import Cleaning, Input, Reading
from topoi.errors import InputError


def inspect(input: Input, /, *, reading: Reading = Reading(), cleaning: Cleaning = Cleaning()) -> None:
    """Show what cleaning does to the documents, before any fit."""
    from topoi.cli import inspection, steps

    terminal.print_text(inspection.account_of(steps.read(reading.source(input), cleaning.recipe())))


def convert(
    input: Input,
    output: Path,
    /,
    *,
    to: Literal["ldac", "uci", "mm", "svmlight", "gibbslda", "mallet", "mallet-state", "model"],
    model: Path | None = None,
    reading: Reading = Reading(),
    cleaning: Cleaning = Cleaning(),
) -> None:
    """Write a corpus or a model for another tool, or make a model of MALLET's state.

    Args:
        output: The file to write.
        to: Its format. For model, the input is a state file.
        model: For mallet-state, the model that was fitted on the input.
    """
    from topoi.cli import outputs, steps

    if (to == "mallet-state") != (model is not None):
        raise InputError("--to mallet-state and --model go together. Give both or neither.")
    if to in ("model", "mallet-state") and cleaning != Cleaning():
        raise InputError(f"Cleaning options do not apply to --to {to}. Leave them out.")
    outputs.check_targets([output], [Path(input), *([model] if model else [])])
    outputs.make_folder(output.parent)
    if model is not None:
        topoi.export_state(*steps.load(model, reading.source(input)), output)
    elif to == "model":
        topoi.import_state(input).save(output)
    else:
        steps.read(reading.source(input), cleaning.recipe()).write(output, to)
    terminal.say(f"Wrote {output}")
