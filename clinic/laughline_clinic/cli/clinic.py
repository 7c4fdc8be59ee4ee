"""`laughline clinic`."""

import click

from laughline_clinic.cli.devices import DEVICE_COMMANDS
from laughline_clinic.cli.maintenance import MAINTENANCE_COMMANDS
from laughline_clinic.cli.patients import PATIENT_COMMANDS
from laughline_clinic.cli.release import release
from laughline_clinic.cli.review import REVIEW_COMMANDS
from laughline_clinic.cli.stays import STAY_COMMANDS
from laughline_clinic.cli.web import WEB_COMMANDS


@click.group(
    commands=[
        *PATIENT_COMMANDS,
        *STAY_COMMANDS,
        *REVIEW_COMMANDS,
        *DEVICE_COMMANDS,
        release,
        *WEB_COMMANDS,
        *MAINTENANCE_COMMANDS,
    ]
)
def clinic() -> None:
    """Keep the register of patients and devices, and review what needs someone."""
