"""What a clinic sends to a device: a plan, which lists every change that is to be in force there.

A plan replaces the one before it whole. So a rollout is taken back by a plan that leaves it out.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from laughline.data.fields import Count, DeviceName, Name
from laughline.data.sounds import SOUND_KINDS

# A detector or a voice model decides what is kept, so those come only with an upgrade at the device.
MODEL_KINDS = (*SOUND_KINDS, "combined")
PART_BYTES, MAX_MODEL_BYTES = 2**17, 2**25

Serial = Annotated[int, Meta(ge=0, lt=2**53)]
Outcome = Literal["applied", "unusable"]


class Change(Struct, frozen=True):
    rollout: Count
    kind: Name  # `model` or `setting`
    name: Name  # the model's kind, or the setting's key
    value: Name  # the SHA-256 of the model's bundle, or the setting as text
    parts: Count = 0  # of the bundle


class Plan(Struct, frozen=True):
    device: DeviceName
    serial: Serial  # it only grows, so an old plan cannot be played again
    changes: list[Change]


class SignedPlan(Struct, frozen=True):
    plan: str  # as JSON
    signature: bytes


class PartRequest(Struct, frozen=True):
    """A device asks for a part of a model's bundle, and the receipt brings it."""

    bundle: Name
    part: Count


class Progress(Struct, frozen=True):
    """A device's word on the last plan that it carried out."""

    serial: Serial = 0
    outcomes: Annotated[dict[Name, Name], Meta(max_length=64)] = {}  # by rollout
    untrusted: bool = False  # it has since been sent one that its clinic's key did not sign
