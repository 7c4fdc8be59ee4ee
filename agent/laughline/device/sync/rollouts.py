"""Carries out the clinic's plan on a device."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec.structs import replace

from laughline.data.errors import InputError, ModelError
from laughline.data.rollouts import MODEL_KINDS, Change, Outcome, PartRequest, Plan, Progress, SignedPlan
from laughline.data.scores import ModelEvidence
from laughline.device.store.rollouts import Rollouts, SentModel, read_rollouts, write_rollouts
from laughline.host.files import FILE_MODE, replacing
from laughline.host.logs import log
from laughline.host.settings import Settings
from laughline.link.sent_settings import with_setting
from laughline.link.signatures import verified
from laughline.link.transport import Account, LinkError
from laughline.models.bundle import pack, unpack
from laughline.models.card import Kind
from laughline.models.registry import INSTALLED_FOLDER, models_in_use

if TYPE_CHECKING:
    from laughline.models.model import Model

Fetch = Callable[[PartRequest], bytes]


def apply_plan(signed: SignedPlan, settings: Settings, account: Account, fetch: Fetch) -> bool:
    """Apply a plan, and return whether there is news for the clinic. It is safe to repeat if cut short."""
    state_dir, plan = settings.state_path, verified(signed, account.fleet.clinic_key)
    state = read_rollouts(state_dir)
    before = state.progress
    if plan is None or plan.device != account.name:
        log.warning("a rollout was refused: this device's clinic did not sign it for this device")
        state.progress = replace(before, untrusted=True)
    elif plan.serial > state.reported(version("laughline")).serial:
        _apply_plan(plan, state, settings, fetch)
        write_rollouts(state_dir, state)
        return True
    if state.progress != before:
        write_rollouts(state_dir, state)
    return state.progress != before


def take_all_back(state_dir: Path) -> None:
    state = read_rollouts(state_dir)
    for kind in list(state.models):
        _restore_own(kind, state, state_dir)
    if state != Rollouts():
        write_rollouts(state_dir, Rollouts())


def _apply_plan(plan: Plan, state: Rollouts, settings: Settings, fetch: Fetch) -> None:
    outcomes: dict[str, Outcome] = {}
    sent: dict[str, str] = {}
    for change in plan.changes:
        try:
            if change.kind == "setting":
                with_setting(settings, change.name, change.value)
                sent[change.name] = change.value
            elif change.kind == "model" and change.name in MODEL_KINDS:
                _install(change, state, settings.state_path, fetch)
            else:
                raise InputError("a clinic may not send this kind of change")
            outcomes[str(change.rollout)] = "applied"
        except (InputError, ModelError) as error:
            log.warning("rollout %d was refused: %s", change.rollout, error)
            outcomes[str(change.rollout)] = "unusable"
            if change.name in state.settings:  # what it was to replace stays
                sent[change.name] = state.settings[change.name]
    for kind in state.models.keys() - {change.name for change in plan.changes}:
        _restore_own(kind, state, settings.state_path)
    state.settings, state.version = sent, version("laughline")
    state.progress = Progress(plan.serial, dict(outcomes))


def _install(change: Change, state: Rollouts, state_dir: Path, fetch: Fetch) -> None:
    kind, sent = change.name, state.models.get(change.name, SentModel())
    if sent.change == change:
        return
    bundle = b"".join(fetch(PartRequest(change.value, part)) for part in range(change.parts))
    if hashlib.sha256(bundle).hexdigest() != change.value:
        raise LinkError(f"the model of rollout {change.rollout} did not arrive as the clinic signed it")
    with _unpacked(bundle, kind) as model:
        if models_in_use(state_dir).get(kind) not in sent.ids:
            _keep_own(kind, state_dir)
        # Noted first, so that after a power cut the clinic's model is not taken for the device's own.
        state.models[kind] = sent = SentModel(sorted({*sent.ids, model.id}), replaced=sent.replaced)
        if known := _evidence_before(change.rollout, sent, model, state_dir):
            sent.replaced.setdefault(change.rollout, known)
        write_rollouts(state_dir, state)
        _switch(model, state_dir)
    _restore_evidence(sent, state_dir, after=change.rollout)
    sent.change = change
    write_rollouts(state_dir, state)


def _evidence_before(rollout: int, sent: SentModel, model: "Model", state_dir: Path) -> ModelEvidence | None:
    """Return what the device knew of a model before a rollout, so that a rollback can put it back."""
    from laughline.device.store.models import known_evidence

    # On the way back from a later rollout of this id, the database still holds that rollout's evidence.
    for later in sorted(sent.replaced):
        if later > rollout and sent.replaced[later].id == model.id:
            return sent.replaced[later]
    return known_evidence(model, state_dir)


def _own_bundle(kind: Kind, state_dir: Path) -> Path:
    return state_dir / INSTALLED_FOLDER / f"{kind}.own"


def _keep_own(kind: Kind, state_dir: Path) -> None:
    _own_bundle(kind, state_dir).unlink(missing_ok=True)
    if (installed := state_dir / INSTALLED_FOLDER / kind).is_symlink():
        with suppress(ModelError), replacing(_own_bundle(kind, state_dir), mode=FILE_MODE) as file:
            file.write(pack(installed))


def _restore_own(kind: Kind, state: Rollouts, state_dir: Path) -> None:
    """Go back to what the device had. A model that someone has since installed by hand stays."""
    from laughline.device.store.models import remove_model

    own = _own_bundle(kind, state_dir)
    if models_in_use(state_dir).get(kind) in state.models[kind].ids:
        try:
            with _unpacked(own.read_bytes(), kind) as model:
                _switch(model, state_dir)
        except (FileNotFoundError, ModelError):
            remove_model(kind, state_dir)
    _restore_evidence(state.models.pop(kind), state_dir)
    write_rollouts(state_dir, state)
    own.unlink(missing_ok=True)


def _restore_evidence(sent: SentModel, state_dir: Path, *, after: int = 0) -> None:
    """Take back the cut-offs of later rollouts, even where a model of another id is now in use."""
    from laughline.device.store.models import restate_evidence

    for rollout in sorted((each for each in sent.replaced if each > after), reverse=True):
        restate_evidence(sent.replaced.pop(rollout), state_dir)


@contextmanager
def _unpacked(bundle: bytes, kind: Kind) -> Iterator["Model"]:
    from laughline.models.model import Model  # `sync` loads onnxruntime only when a model comes
    from laughline.screening.screener import verify

    with TemporaryDirectory() as scratch:
        unpack(bundle, Path(scratch))
        verify(model := Model(Path(scratch), kind))
        yield model


def _switch(model: "Model", state_dir: Path) -> None:
    from laughline.device.store.models import switch_model
    from laughline.screening.screener import verify

    switch_model(model.directory, state_dir, verify)
