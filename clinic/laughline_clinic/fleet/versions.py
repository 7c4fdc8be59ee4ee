"""Compares a version with the clinic's own, which is the newest, since a clinic is upgraded first."""

import re
from functools import cache
from importlib.metadata import version as installed


@cache
def own_version() -> str:
    return installed("laughline")


def is_behind(version: str) -> bool:
    """Whether a device's version is earlier than the clinic's. The first release gives none."""
    return version != "simulated" and _numbers(version) < _numbers(own_version())


def is_ahead(version: str) -> bool:
    return _numbers(version) > _numbers(own_version())


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
