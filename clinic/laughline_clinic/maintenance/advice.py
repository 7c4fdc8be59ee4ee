"""What is left for people to do after a restore."""

from sqlalchemy import Connection, select

from laughline.data.period import UNNAMED_ZONE, local_day, zone_named
from laughline.data.wording import listed
from laughline.host.settings import Settings
from laughline_clinic.db.schema import bundles, plans, retirements, rollout_devices, rollouts, stores, users
from laughline_clinic.fleet import logins, repository
from laughline_clinic.fleet.setup import is_installed, setup_dir
from laughline_clinic.maintenance.backup_file import Backup
from laughline_clinic.maintenance.keys import holds_keys
from laughline_clinic.register.stays import Store, read_stores


def for_clinicians(when: str, *, is_complete: bool) -> str:
    lost = "patients and their details, scores, events and reviews"
    if not is_complete:
        lost = f"withdrawals, stops and discarded checks, then assignments and links, and then {lost}"
    return f"The clinic went back to its backup of {when}. Enter again any later {lost}."


def for_technician(
    connection: Connection, backup: Backup, settings: Settings, *, is_complete: bool, is_new_setup: bool
) -> list[str]:
    to_do = []
    if holds_keys(backup.folder) and not settings.is_clinic:
        to_do.append(
            "The keys were left out, as no clinic is set up here. Run `clinic setup`, and restore again."
        )
    if is_new_setup and not is_installed(settings):
        to_do.append("Restart the broker, the collector and the web app, since the keys have changed.")
    if is_new_setup:
        to_do.append(f"Make {settings.clinic.host} lead to this computer, and switch the old one off.")
    if not is_complete:
        to_do.append(_staff_logins(connection))
        to_do.append("Repeat each rollout that `rollouts` lacks, or devices will drop it at the next one.")
    if is_new_setup or not is_complete:
        to_do.append(_device_logins(connection, settings))
    if settings.is_clinic:
        planned = set(connection.scalars(select(plans.c.device)))
        if lacking := sorted(planned - logins.read_logins(setup_dir(settings)).keys()):
            to_do.append(f"There is no login for {listed(lacking)}. Retire each, or add it again.")
    if is_installed(settings) and repository.is_lost(connection):
        to_do.append(f"Devices cannot upgrade: {repository.OFFER_AGAIN}.")
    lost = select(rollouts.c.model).join(rollout_devices, rollout_devices.c.rollout == rollouts.c.id)
    lost = lost.filter_by(rolled_back=False).where(
        rollouts.c.kind == "model", rollouts.c.value.not_in(select(bundles.c.bundle))
    )
    if models := sorted(set(connection.scalars(lost))):
        to_do.append(
            f"Roll out the model {listed(models)} again: the backup lacks it, so no device can fetch it."
        )
    return to_do


def on_missing_data(connection: Connection, backup: Backup, *, is_intact: bool) -> list[str]:
    """Name the devices whose later data will not come by itself.

    If the replaced database `is_intact`, the data of erased and retired devices was kept from it.
    """
    known = read_stores(connection, with_stays=False)
    retired = set(connection.scalars(select(retirements.c.device)))
    unreached = {store.device for store in known if store.by_file} - retired
    said = []
    if not is_intact:
        unreached |= _retired_since(connection, backup.made_at)
        if erased := sorted(_erased_since(known, backup)):
            said.append(f"What {listed(erased)} sent between the backup and a later `erase` is lost.")
    if unreached:
        said.append(f"Nothing comes over the network from {listed(sorted(unreached))}. Use a USB stick.")
    return said


def _staff_logins(connection: Connection) -> str:
    names = sorted(connection.scalars(select(users.c.name)))
    return (
        f"These people can log in: {listed(names) if names else 'nobody'}. Run `remove-user` for any who "
        "have left, and `add-user` for any who are new or have changed their password."
    )


def _device_logins(connection: Connection, settings: Settings) -> str:
    names = set(connection.scalars(select(plans.c.device)))
    if settings.is_clinic:
        names = logins.read_logins(setup_dir(settings)).keys() - {logins.COLLECTOR}
    return (
        f"These devices can connect: {listed(sorted(names)) if names else 'none'}. `retire` any that were "
        "retired since. One that was added or given a new login since needs `add-device --again`."
    )


def _retired_since(connection: Connection, moment: float) -> set[str]:
    day = local_day(moment, zone_named(UNNAMED_ZONE))
    return set(connection.scalars(select(retirements.c.device).where(retirements.c.first_day >= str(day))))


def _erased_since(known: list[Store], backup: Backup) -> set[str]:
    """Return the devices that have a store that the backup lacks, other than their first."""
    backed_up = {row["id"] for row in backup.ledger.rows(stores)}
    first = {store.device: store.id for store in reversed(known)}
    return {store.device for store in known if store.id not in backed_up and store.id != first[store.device]}
