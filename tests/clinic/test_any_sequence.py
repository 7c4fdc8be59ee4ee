"""Any sequence of installing, moving, erasing, assigning, correcting and withdrawing, against the truth.

The model knows in which home each row was heard, and from whom. Staff tell the clinic the truth, though late,
and also make random mistakes, which they undo. Each row carries its own number in `laughs` or in its id.
Set LAUGHLINE_SEQUENCES to try more seeds.
"""

import os
import random
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import count

import msgspec
import pytest

from laughline.data.errors import InputError
from laughline.data.records import Coverage, Withdrawal
from laughline.data.snapshot import Heartbeat, gather, owner
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.assigning import assign, assign_stay, replace_device, unassign
from laughline_clinic.register.changes import ConfirmationError, latest_change
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import enrol
from laughline_clinic.register.refiling import refile
from laughline_clinic.register.undoing import undo
from laughline_clinic.register.withdrawal import withdraw_patient
from tests.support.clinics import change
from tests.support.homes import check

START = date(2026, 1, 1)


def moment(day, hour):
    return int(datetime(day.year, day.month, day.day, hour, tzinfo=UTC).timestamp())


def number_of(row):
    return row.laughs if isinstance(row, Coverage) else int(row.id)


def pick(items, choice):
    return items[choice % len(items)] if items else None


@dataclass(eq=False)
class Placement:
    """A device's time with one patient, as it really was."""

    device: "Device"
    patient: str
    first: date
    store: str
    follows_unerased: bool = False
    is_assigned: bool = False
    is_linked: bool = False

    def pseudonym(self, role):
        return f"{role}-of-{self.patient}-in-{self.store}"


@dataclass(eq=False)
class Device:
    name: str
    store: str = ""
    placement: Placement | None = None
    rows: list = field(default_factory=list)
    answered: set = field(default_factory=set)  # the rows that it will not send again
    clinic: str = ""
    withdrawals: list = field(default_factory=list)
    clock_lag_days: int = 0


class Pilot:
    def __init__(self, clinic):
        self.clinic = clinic
        self.numbers, self.today, self.hour = count(1), START, 0
        self.devices, self.placements, self.withdrawn = [], [], set()
        self.truth = {}  # the placement and the role of each row, by its number
        self.lost = set()  # with an erasure, before the clinic could have them
        self.held = set()  # by the clinic, after the last step
        self.install()

    @property
    def now(self):
        return moment(self.today, self.hour) + 3599

    def next_hour(self):
        if self.hour == 23:
            self.pass_days(1)
        self.hour += 1

    def begin(self, device, patient=None, *, is_erased=True):
        if is_erased:
            self.lost |= {number_of(row) for row in device.rows} - self.at_clinic().keys()
            device.store, device.rows, device.answered = f"s{next(self.numbers)}", [], set()
        patient = patient or change(self.clinic, enrol, f"P{next(self.numbers)}").code
        device.placement = Placement(
            device, patient, self.today, device.store, follows_unerased=not is_erased
        )
        self.placements.append(device.placement)

    # What happens in the homes.

    def install(self):
        if len(self.devices) < 3:
            self.devices.append(device := Device(f"home-{next(self.numbers)}"))
            self.begin(device)

    def pass_days(self, days):
        self.today, self.hour = self.today + timedelta(days), 0
        for device in self.devices:
            device.clock_lag_days = 0

    def hear(self, choice, role, syncs):
        device, number = pick(self.devices, choice), next(self.numbers)
        self.next_hour()
        at, who = (
            moment(self.today - timedelta(device.clock_lag_days), self.hour),
            device.placement.pseudonym(role),
        )
        if role == "room":
            device.rows.append(Coverage(at, "listening", f"mic-{number}", "det", 60, number))
        elif who not in {each.pseudonym for each in device.withdrawals}:
            device.rows.append(check(str(number), at, pseudonym=who, visit=str(number)))
        else:
            return
        self.truth[number] = device.placement, role
        if syncs:
            self.sync(choice)

    def erase(self, choice, is_same_home, days, lag):
        device = pick(self.devices, choice)
        before = device.placement
        self.sync(choice)
        # An assignment that has had no data yet is meant for the next stay, so that is in the same home.
        is_waiting = before.is_assigned and not self.has_rows(before) and before.patient not in self.withdrawn
        is_same_home = (is_same_home or is_waiting) and before.patient not in self.withdrawn
        if days:
            self.pass_days(days)
        self.next_hour()
        self.begin(device, before.patient if is_same_home else None)
        device.clock_lag_days = lag
        # Nothing tells two stays of the same day or two apart, until the second has reported.
        if (self.today - before.first).days <= 1:
            self.sync(choice)

    def move_without_erasing(self, choice, is_told):
        device = pick(self.devices, choice)
        self.settle_in(choice)
        if device.placement.is_linked:
            self.pass_days(1)
            self.begin(device, is_erased=False)
            if is_told:
                self.settle_in(choice)

    def replace(self, choice):
        old = pick(self.devices, choice)
        if (
            old.placement.is_assigned
            and old.placement.patient not in self.withdrawn
            and self.has_rows(old.placement)
        ):
            self.sync(choice)
            self.pass_days(1)
            self.devices[self.devices.index(old)] = new = Device(f"home-{next(self.numbers)}")
            self.begin(new, old.placement.patient)
            self.lost |= {number_of(row) for row in old.rows} - self.at_clinic().keys()
            change(self.clinic, replace_device, old.name, new.name, self.today)
            new.placement.is_assigned = True

    def sync(self, choice):
        device = pick(self.devices, choice)
        for _ in ("what is new", "what the clinic asks for again"):
            pending = [row for row in device.rows if number_of(row) not in device.answered]
            beat = Heartbeat(
                store=device.store,
                name=device.name,
                machine=device.name,
                at=self.now - device.clock_lag_days * 86_400,
                clock_trusted=not device.clock_lag_days,
                time_zone="UTC",
                first_heard=min((row.hour for row in device.rows if isinstance(row, Coverage)), default=None),
                reason="listening",
                has_laugh_model=False,
            )
            payload = msgspec.json.encode(gather(beat, [*device.withdrawals, *pending]))
            (receipt,) = take_messages(self.clinic, [(device.name, payload)], now=self.now)
            kept = self.at_clinic()
            assert receipt.refused is None
            assert receipt.declined == sum(number_of(row) not in kept for row in pending)
            if receipt.clinic != device.clinic:
                device.answered, device.clinic = set(), receipt.clinic
            device.answered |= set(map(number_of, pending))
            device.withdrawals = list({*device.withdrawals, *receipt.withdrawals})
            for row in [
                row for row in device.rows if owner(row) in {each.pseudonym for each in device.withdrawals}
            ]:
                assert self.may_go(number_of(row)), "the device erased someone who has not withdrawn"
                device.rows.remove(row)

    def spouse_withdraws(self, choice):
        device = pick(self.devices, choice)
        who = device.placement.pseudonym("spouse")
        self.lost |= {number_of(row) for row in device.rows if owner(row) == who}
        device.rows = [row for row in device.rows if owner(row) != who]
        device.withdrawals.append(Withdrawal(who, "all", self.now))

    # What staff do.

    def assign(self, choice, gives_first_whole_day):
        placement = pick(self.devices, choice).placement
        if placement.is_assigned or placement.patient in self.withdrawn:
            return
        first = placement.first + timedelta(
            1 if gives_first_whole_day and not placement.follows_unerased else 0
        )
        if placement.follows_unerased:  # until the clinic has heard it in the new home, it expects an erasure
            self.sync(choice)
        work = assign, placement.device.name, placement.patient, first
        try:
            change(self.clinic, *work, attended=True)
        except ConfirmationError as question:
            # Staff know whether the device was erased, and say no to a question that names the wrong stay.
            if not placement.follows_unerased and "This ends that" not in str(question):
                return
            change(self.clinic, *work, yes=True)
        placement.is_assigned = True

    def link(self, choice):
        placement, kept = pick(self.placements, choice), self.at_clinic()
        has_checks = any(
            number in kept and truth == (placement, "patient") for number, truth in self.truth.items()
        )
        if placement.is_assigned and has_checks and placement.patient not in self.withdrawn:
            change(
                self.clinic, link, placement.device.name, placement.pseudonym("patient"), placement.patient
            )
            placement.is_linked = True

    def settle_in(self, choice):
        """Take the usual first steps in one, so that short sequences reach the rarer states."""
        for role in ("room", "patient", "spouse"):
            self.hear(choice, role, syncs=role == "spouse")
        self.assign(choice, gives_first_whole_day=False)
        self.link(self.placements.index(pick(self.devices, choice).placement))

    def withdraw(self, choice):
        patient = pick(self.placements, choice).patient
        if patient not in self.withdrawn:
            change(self.clinic, withdraw_patient, patient, self.now)
            self.withdrawn.add(patient)

    def make_a_mistake_and_undo_it(self, kind, choices):
        placement, other = pick(self.placements, choices[0]), pick(self.placements, choices[1])
        day, device = self.today - timedelta(choices[2] % 8 - 1), placement.device.name
        mistake = {
            "assign": (assign, device, other.patient, day),
            "unassign": (unassign, device, day),
            "link": (link, device, placement.pseudonym("patient"), other.patient),
            "refile": (refile, device, placement.store, other.device.name),
        }[kind]
        before, number = self.at_clinic(), self.latest_change()
        try:
            change(self.clinic, *mistake)
            moved = [
                key for key, whose in self.at_clinic().items() if whose and before[key] not in ("", whose)
            ]
            assert not moved, "data passed between patients, and nobody was asked"
        except ConfirmationError:
            assert self.at_clinic() == before
            with suppress(InputError):
                change(self.clinic, *mistake, yes=True)
        except InputError:
            pass
        if self.latest_change() > number:
            change(self.clinic, undo, self.latest_change(), yes=True)
        assert self.at_clinic() == before

    # What must hold.

    def check(self):
        """No row is with the wrong patient, and none has gone but by a withdrawal that covers it."""
        kept = self.at_clinic()
        assert all(self.may_go(number) or number in self.lost for number in self.held - kept.keys())
        self.held = set(kept)
        for number, whose in kept.items():
            placement, role = self.truth[number]
            is_move_unknown = role == "room" and placement.follows_unerased and not placement.is_assigned
            assert whose in ("", "" if role == "spouse" else placement.patient) or is_move_unknown
            assert whose not in self.withdrawn

    def settle(self):
        """Once staff have caught up, each patient has all of their rows, and nobody's is missing."""
        for choice in range(len(self.devices)):
            self.sync(choice)
            self.assign(choice, gives_first_whole_day=False)
            self.sync(choice)
        for choice, placement in enumerate(self.placements):
            is_whole_store = not any(
                each.follows_unerased and each.store == placement.store for each in self.placements
            )
            if not placement.is_assigned and is_whole_store and placement.patient not in self.withdrawn:
                change(self.clinic, assign_stay, placement.device.name, placement.store, placement.patient)
                placement.is_assigned = True
            self.link(choice)
        kept = self.at_clinic()
        for number, (placement, role) in self.truth.items():
            if placement.is_assigned and placement.patient in self.withdrawn:
                assert number not in kept or self.was_assigned_late(placement), (
                    "a withdrawn home's row is kept"
                )
            elif placement.is_assigned and number not in self.lost:
                assert kept.get(number) == ("" if role == "spouse" else placement.patient)

    def was_assigned_late(self, placement):
        """Whether the assignment had had no data when its patient withdrew, so that its stay waits."""
        stays = Archive(self.clinic).timeline(placement.device.name)
        return not any(
            each.stay.patient == placement.patient and each.store.store_id == placement.store
            for each in stays
        )

    def at_clinic(self):
        """Return the patient of each row that the clinic holds, by its number."""
        archive = Archive(self.clinic)
        return {
            number_of(row): part.stay.owner(owner(row))
            for name in archive.names()
            for store in archive.stores[name]
            for part in archive.parts_of(store)
            for row in (*part.snapshot.hours, *part.snapshot.checks)
        }

    def may_go(self, number):
        return self.truth[number][0].patient in self.withdrawn

    def has_rows(self, placement):
        return any(self.truth[number][0] is placement for number in self.at_clinic())

    def placements_of(self, device):
        return [placement for placement in self.placements if placement.device is device]

    def latest_change(self):
        with self.clinic.connect() as connection:
            return latest_change(connection)


def random_step(pilot, rng):
    """Return a step and its arguments. The commoner ones are listed twice."""
    choice, other, coin = rng.randrange(100), rng.randrange(100), rng.random() < 0.5
    hear = pilot.hear, choice, rng.choice(["room", "patient", "patient", "spouse"]), coin
    erase = pilot.erase, choice, rng.random() < 0.3, rng.randint(0, 1), rng.choice([0, 0, 5])
    mistake = rng.choice(["assign", "unassign", "link", "refile"]), (choice, other, rng.randrange(8))
    common = [hear, erase, (pilot.assign, choice, coin), (pilot.make_a_mistake_and_undo_it, *mistake)]
    others = [
        (pilot.install,),
        (pilot.pass_days, rng.randint(1, 3)),
        (pilot.move_without_erasing, choice, coin),
        *((step, choice) for step in (pilot.replace, pilot.sync, pilot.link, pilot.settle_in)),
        *((step, choice) for step in (pilot.withdraw, pilot.spouse_withdraws)),
    ]
    return rng.choice([*common, *common, *others])


@pytest.mark.parametrize("seed", range(int(os.environ.get("LAUGHLINE_SEQUENCES", "10"))))
def test_no_sequence_misplaces_or_loses_a_row(tmp_path, seed):
    rng = random.Random(seed)
    with open_clinic(str(tmp_path / "clinic.db")) as clinic:
        pilot = Pilot(clinic)
        for _ in range(40):
            step, *arguments = random_step(pilot, rng)
            print(step.__name__, *arguments)  # pytest shows these if it fails
            step(*arguments)
            pilot.check()
        pilot.settle()
