"""Turns a missing optional dependency into an error that names the extra to install."""

from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtraError(ModuleNotFoundError):
    """A `feature` needs a module that comes with the package's `extra`."""

    extra: str
    feature: str


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Raise `MissingExtraError` if an import in the block fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'install the "{extra}" extra: pip install ".[{extra}]" in the checkout'
        missing = MissingExtraError(f"{feature} needs {error.name}; {advice}", name=error.name)
        missing.extra, missing.feature = extra, feature
        raise missing from error
