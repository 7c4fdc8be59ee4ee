"""Puts a model into a state folder. A listener sees the old model or the new one, never half of either."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from laughline.host.files import FOLDER_MODE, locked, sync_to_disk
from laughline.models.card import CARD_FILE, Kind
from laughline.models.model import Model
from laughline.models.registry import INSTALLED_FOLDER

_FILE_MODE = 0o640


def install(source: Path, state_dir: Path, verify: Callable[[Model], object]) -> Model:
    """Copy a model in and switch to it. `verify` raises ModelError if this agent cannot feed it."""
    model = Model(source)
    verify(model)
    kind = model.card.kind
    with _locked_folder(state_dir) as models:
        link, copy = models / kind, models / f"{kind}.{uuid.uuid4().hex}"
        previous = link.resolve()
        try:
            _copy(model, copy)
            verify(installed := Model(copy, kind))
            (copy / "link").symlink_to(copy.name)
            (copy / "link").replace(link)
        except Exception:
            shutil.rmtree(copy, ignore_errors=True)
            raise
        sync_to_disk(models)
        _remove_copies(models, kind, keep={copy.name, previous.name})  # a listener may be loading the last
    return installed


def uninstall(kind: Kind, state_dir: Path) -> bool:
    """Go back to the shipped model of a kind, or to none. Return whether one was installed."""
    if not (state_dir / INSTALLED_FOLDER / kind).is_symlink():
        return False
    with _locked_folder(state_dir) as models:
        (models / kind).unlink(missing_ok=True)
        _remove_copies(models, kind, keep=set())
    return True


@contextmanager
def _locked_folder(state_dir: Path) -> Iterator[Path]:
    """Yield the locked folder of installed models, so that no other install removes a copy being made."""
    models = state_dir / INSTALLED_FOLDER
    for folder in (state_dir, models):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _share(folder, FOLDER_MODE)
    with locked(models):
        yield models


def _copy(model: Model, folder: Path) -> None:
    folder.mkdir(mode=0o700)
    _share(folder, FOLDER_MODE)
    for name in (CARD_FILE, *model.card.graphs):
        shutil.copyfile(model.directory / name, folder / name)
        _share(folder / name, _FILE_MODE)
        sync_to_disk(folder / name)
    sync_to_disk(folder)


def _share(path: Path, mode: int) -> None:
    if os.geteuid() == 0:  # under sudo, the listener must still be able to read it
        owner = path.parent.stat()
        os.chown(path, owner.st_uid, owner.st_gid)
    try:
        path.chmod(mode)
    except PermissionError:  # the unit of `sync` may not ask for the setgid bit
        path.chmod(mode & 0o777)


def _remove_copies(models: Path, kind: Kind, keep: set[str]) -> None:
    for folder in models.glob(f"{kind}.{'[0-9a-f]' * 32}"):
        if folder.name not in keep:
            shutil.rmtree(folder, ignore_errors=True)
