"""Joins or leaves a clinic whole: the account, the services, and a word to the clinic."""

from laughline.data.errors import InputError, LaughlineError
from laughline.device.sync import joining
from laughline.device.sync.sender import send_withdrawals
from laughline.device.system import installation
from laughline.host import services
from laughline.host.settings import Settings
from laughline.link.join_file import JoinFile
from laughline.link.transport import Account

_WAIT_S = 30


def connect(join_file: JoinFile, settings: Settings, *, keep_data: bool) -> None:
    """Join a clinic, and start the service that sends. Raise an error if the clinic does not answer."""
    if is_service := installation.is_service(settings):
        services.require_installable()
    fault = _tell_clinic(joining.join(join_file, settings, keep_data=keep_data))
    if is_service:
        installation.install([installation.SYNC], microphone=None)
    if fault:
        raise LaughlineError(
            f"this device is set up as {join_file.username}, but the clinic has not answered ({fault}). "
            "Nothing is lost meanwhile; `laughline doctor` tries again"
        )


def disconnect(settings: Settings) -> bool:
    """Leave the clinic. Return whether it could be told of any last withdrawal."""
    if not joining.has_joined(settings.state_path):
        raise InputError(
            "this device has joined no clinic; if its settings have a [fleet] section, remove that"
        )
    if is_service := installation.is_service(settings):
        installation.remove_sync()
    fault = _tell_clinic(settings)
    joining.leave(settings.state_path)
    if is_service:
        installation.install([], microphone=None)  # so that the touch page no longer speaks of a clinic
    return fault is None


def _tell_clinic(settings: Settings) -> str | None:
    """Send the withdrawals, or an empty message, and return why that failed."""
    try:
        send_withdrawals(settings, Account(settings), wait_s=_WAIT_S)
    except (LaughlineError, OSError) as error:
        return str(error)
    return None
