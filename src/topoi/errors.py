"""Errors that a user can cause. Each is a `TopoiError` and also the matching built-in kind."""


class TopoiError(Exception):
    """A mistake in the input or the settings. The message names the cause and the remedy.

    Catch it to handle all such mistakes in one place. Each is also the built-in error that you would expect, such as a
    `ValueError` or a `FileNotFoundError`.

    Example:
        >>> try:
        ...     topoi.LDA(0).fit(topoi.example_corpus())
        ... except topoi.TopoiError as error:
        ...     print(error)
        n_topics must be a whole number, 1 or more; got 0.
    """


class InputError(TopoiError, ValueError):
    """A value that cannot be used."""


class InputTypeError(InputError, TypeError):
    """The wrong kind of object."""


class FileError(TopoiError, OSError):
    """A file that cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A path that leads nowhere."""


class TooLargeError(InputError, MemoryError):
    """A job past a stated limit, or past this machine's memory."""


class MissingExtraError(TopoiError, ImportError):
    """A job that needs a package which the plain install leaves out."""


def file_error(action: str, path: object, cause: OSError) -> FileError:
    """The system's refusal to `action` a path, in our words."""
    kind = MissingFileError if isinstance(cause, FileNotFoundError) else FileError
    return kind(f"Cannot {action} {path}: {cause.strerror or cause}. Check the path, its permissions and the disk.")
