"""`laughline collect`."""

import time
from pathlib import Path

import click

from laughline.data.errors import InputError, LaughlineError
from laughline.data.messages import is_device_name
from laughline.data.wording import count
from laughline.host.logs import start_logging
from laughline.host.settings import Settings
from laughline.link.transport import Account
from laughline.terminal.options import PATH, database_option, settings_options
from laughline_clinic.cli.options import open_database
from laughline_clinic.intake.collector import collect_forever, take_file
from laughline_clinic.intake.exclusion import only_collector
from laughline_clinic.review.overviews import refresh


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[FILE|DIR]...")
@database_option
@click.option("--device", metavar="NAME", help="The name to file the exports under.")
@settings_options
def collect(paths: tuple[Path, ...], database: str | None, device: str | None, settings: Settings) -> None:
    """Store what devices send. Given exports from a USB stick, store those and exit."""

    if device is not None and not (paths and is_device_name(device)):
        raise click.UsageError("--device goes with a file, and is a name of letters, digits and . _ -")
    account, files = None if paths else Account(settings), [file for path in paths for file in _exports(path)]
    if device is not None and len(files) > 1:
        raise click.UsageError("--device names one file at a time")
    if account is not None:
        start_logging()
        with only_collector(account), open_database(database, settings, create=True) as engine:
            collect_forever(engine, account)
    with open_database(database, settings, create=True) as engine:
        faults = []
        for file in files:
            try:
                names, rows, declined = take_file(engine, file, device=device, now=time.time())
            except LaughlineError as error:
                faults.append(str(error))
            else:
                click.echo(
                    f"{click.format_filename(file)}: stored {count(rows, 'row')} of {', '.join(names)}"
                )
                if declined:
                    click.echo(
                        f"It refused {count(declined, 'row')}, after a withdrawal, a stop or a discard, or "
                        "as past the retention limit. If the device is now in another home, assign it, "
                        "and collect this file again."
                    )
        refresh(engine, time.time())
    if faults:
        raise InputError("; ".join(faults))


def _exports(path: Path) -> list[Path]:
    if not path.is_dir():
        path.stat()  # a missing file is reported before anything is made
        return [path]
    # macOS leaves a hidden twin beside each file on a stick.
    files = [
        file for file in path.iterdir() if file.suffix.lower() == ".jsonl" and not file.name.startswith(".")
    ]
    if not files:
        raise InputError(f"{path}: it holds no .jsonl file")
    return sorted(files)
