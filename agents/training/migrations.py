"""Brings what earlier releases wrote of a run, in its config and in its weights, up to date."""

from typing import Any

FORMAT_VERSION = 2
_IMPLIED_IN_1: dict[str, dict[str, Any]] = {
    "ppo": {"network": "gaussian"},
    "dqn": {"network": "stock", "train_freq": 1, "exploration_fraction": 0.2},
}


class NewerFormatError(ValueError):
    """The file may be whole, but only a later swipegym can tell."""


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """Migrate a dict with a "format_version", an "agent" and "settings". The result has no version."""
    saved = {**saved}
    if (version := saved.pop("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise NewerFormatError(f"format version {version}, and this swipegym reads {FORMAT_VERSION}")
    if version == 1:
        if saved["agent"] == "ppo" and "sharpness" in saved["settings"]:
            saved["agent"] = "afterstate"
        else:
            saved["settings"] = _IMPLIED_IN_1.get(saved["agent"], {}) | saved["settings"]
    return saved
