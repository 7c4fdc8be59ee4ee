"""The `laughline` command. A command's module is imported only when it runs, to keep the listener small."""

import errno
import gc
import os
import sys
from importlib import import_module
from typing import NamedTuple, NoReturn

import click

from laughline.data.errors import LaughlineError
from laughline.terminal.extras import entry_point, needing_extra


class _Command(NamedTuple):
    module: str | None  # in this package; None for one that pyproject.toml registers as an entry point
    extra: str | None  # the one that it needs
    summary: str  # its line in --help


_COMMANDS = {
    "demo": _Command("demo", None, "Find laughs and measure speech in bundled recordings."),
    "listen": _Command("listen", None, "Listen for laughs, and keep their aggregates."),
    "scan": _Command("scan", None, "Find and score the laughs in files; store nothing."),
    "features": _Command("features", None, "Print each file's 156 cepstral values."),
    "vowel": _Command("vowel", None, "Measure one person's sustained vowels."),
    "speech": _Command("speech", None, "Measure and score one person's reading or talk."),
    "status": _Command("status", None, "Say whether the device is listening, and show its totals."),
    "devices": _Command("technician", None, "List the microphones."),
    "doctor": _Command("technician", None, "Check the installation."),
    "monitor": _Command("technician", None, "Show live levels, and why sounds are dropped."),
    "mute": _Command("household", None, "Close the microphone."),
    "unmute": _Command("household", None, "Open the microphone again."),
    "erase": _Command("household", None, "Erase what the device has stored."),
    "adopt": _Command("household", None, "Go on with the same home's data on another computer."),
    "backup": _Command("backup", None, "Save the database and the installed models in one private file."),
    "restore": _Command("backup", None, "Put a backup in place of what is stored."),
    "consent": _Command(
        "consent", None, "Record or withdraw a participant's consent, and export study features."
    ),
    "voice": _Command("voice", None, "Enrol, list and forget the residents' voice prints."),
    "kiosk": _Command("kiosk", "kiosk", "Serve the touch page on loopback."),
    "network": _Command("network", None, "Keep the device on Wi-Fi."),
    "report": _Command("report", None, "Write the clinician's report."),
    "export": _Command("report", None, "Export aggregates as CSV, JSON Lines or FHIR."),
    "join": _Command("joining", "fleet", "Join a clinic, with the file that it wrote for this device."),
    "leave": _Command("joining", "fleet", "Stop sending to the clinic."),
    "sync": _Command("sync", "fleet", "Send aggregates to the clinic."),
    "collect": _Command(None, "fleet", "Receive aggregates at the clinic."),
    "clinic": _Command(None, "fleet", "Keep the register, review flags, and serve the clinic's web app."),
    "models": _Command("models", None, "List, show and install models."),
    "service": _Command("service", None, "Install or remove the systemd service."),
    "train": _Command(None, "train", "Train, evaluate and export a model."),
    "validate": _Command(None, "train", "Test a model on this site's people, or set its cut-off."),
    "measure": _Command(None, "train", "Write the measures and score of each recording in a manifest."),
    "study": _Command(None, "train", "Run a paper's experiments."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.summary) for name, command in _COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, extra, _ = _COMMANDS[cmd_name]
        if extra is not None:
            ctx.with_resource(needing_extra(extra))
        command: click.Command = (
            entry_point(cmd_name)
            if module is None
            else getattr(import_module(f"laughline.cli.{module}"), cmd_name)
        )
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="laughline")
def laughline() -> None:
    """Hears laughs, screens them for signs of Parkinson's disease, and keeps only aggregates."""
    if not gc.isenabled():  # `main` paused it, and the command's module has now been imported
        gc.freeze()
        gc.enable()


def main() -> NoReturn:
    # Imports make no garbage, and not searching them saves a short command a tenth or more of its time.
    gc.disable()  # benchmarks/garbage_collection.py measures that
    # The agent's matrices are small: more BLAS threads would only spin and take memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None:
        # Standard output was closed. Fill its descriptor with one that cannot be written, so that a print
        # fails with a clear error and never lands in the next file to be opened.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    try:
        status = laughline.main(prog_name="laughline", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(status)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("stopped", 130)
    except LaughlineError as error:
        _fail(str(error), 1)
    except OSError as error:
        if error.filename is None and error.errno in (errno.EBADF, errno.EPIPE, errno.ENOSPC):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes it at exit
            _fail(f"the output cannot be written ({error.strerror})", 1)
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"laughline: {' '.join(message.split())}", err=True)
    sys.exit(status)
