"""The commands and their arguments. The library is imported inside each, to keep `--help` quick."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

import topoi
from topoi.cli import terminal
from topoi.cli.options import Cleaning, Count, Input, Reading, Threads

app = App(
    "topoi",
    help="Learn what documents are about.",
    version=f"topoi {topoi.__version__}",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
)


@app.command(sort_key=1)
def fit(
    input: Input,
    /,
    *,
    n_topics: Annotated[Count, Parameter(name=["-k", "--topics"])] = None,
    model: str = "lda",
    seed: int = 0,
    max_iter: Count = None,
    threads: Threads = None,
    out: Path = Path("topoi-out"),
    reading: Reading = Reading(),
    cleaning: Cleaning = Cleaning(),
) -> None:
    """Find topics, and write the model and its tables.

    Args:
        n_topics: The number of topics; by default it follows the amount of text.
        model: lda, lda-variational, lda-online, ctm, plsa, nmf, lsa, mixture, mixture-em, smoothed or unigram.
        seed: The same seed gives the same result.
        max_iter: The most passes over the corpus.
        out: The folder for the results.
    """
    from topoi.cli import commands, outputs
    from topoi.models.catalogue import make_model

    unfitted = make_model(model, n_topics=n_topics, random_state=seed, max_iter=max_iter, n_jobs=threads)
    outputs.check_targets([out / name for name in outputs.FIT_FILES], [Path(input)])
    commands.fit(unfitted, commands.read(reading.source(input), cleaning.recipe()), out)


@app.command(sort_key=2)
def apply(
    model: Path, input: Input, /, *, out: Path | None = None, threads: Threads = None, reading: Reading = Reading()
) -> None:
    """Give new documents their shares of a saved model's topics.

    Args:
        model: A model.topoi file.
        out: A CSV file; by default standard output.
    """
    from topoi.cli import commands, outputs

    outputs.check_targets([out] if out else [], [model, Path(input)])
    commands.apply(topoi.load(model).set_params(n_jobs=threads), reading.source(input), out)


@app.command(sort_key=3)
def inspect(input: Input, /, *, reading: Reading = Reading(), cleaning: Cleaning = Cleaning()) -> None:
    """Show what cleaning does to the documents, before any fit."""
    from topoi.cli import commands, inspection

    terminal.print_text(inspection.account_of(commands.read(reading.source(input), cleaning.recipe())))


@app.command(sort_key=8)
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
    from topoi.cli import commands, outputs

    outputs.check_targets([output], [Path(input), *([model] if model else [])])
    commands.convert(reading.source(input), cleaning.recipe(), output, to, model)


@app.command(sort_key=9)
def demo(*, out: Path = Path("topoi-demo")) -> None:
    """Find the topics in the documentation of SciPy and scikit-learn.

    Args:
        out: The folder for the results.
    """
    from topoi.cli import commands, outputs

    outputs.check_targets([out / name for name in outputs.FIT_FILES], [])
    with terminal.progress_bar("Reading the docstrings of SciPy and scikit-learn"):
        corpus = topoi.demo_corpus()
    commands.fit(topoi.LDA(12), corpus, out)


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
