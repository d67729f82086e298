"""Says which of the package's extras a feature needs."""

from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtraError(ModuleNotFoundError):
    extra: str
    feature: str


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'install the "{extra}" extra: pip install ".[{extra}]" in the checkout'
        missing = MissingExtraError(f"{feature} needs {error.name}; {advice}", name=error.name)
        missing.extra, missing.feature = extra, feature
        raise missing from error
