"""Options and output that several commands share."""

from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from laughline.host.settings import load_settings

Command = Callable[..., None]
PATH = click.Path(path_type=Path)

database_option = click.option(
    "--database",
    metavar="FILE|URL",
    envvar="LAUGHLINE_DATABASE",
    help="A clinic's SQLite file or postgresql:// URL. By default, the one in the settings.",
)
root_option = click.option(
    "--root", type=PATH, default="/", metavar="DIR", help="Change a mounted image instead."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
model_option = click.option(
    "--model",
    "models",
    type=PATH,
    multiple=True,
    metavar="DIR",
    help="A laugh screening model or a detector to use.",
)


def settings_options(command: Command, only: Collection[str] | None = None) -> Command:
    """Add --settings and --state-dir, and pass the command their result as `settings`."""

    @click.option("--settings", "settings_path", type=PATH, metavar="FILE", help="The TOML file of settings.")
    @click.option("--state-dir", type=PATH, metavar="DIR", help="The folder of stored state.")
    @wraps(command)
    def with_settings(settings_path: Path | None, state_dir: Path | None, **options: Any) -> None:
        command(settings=load_settings(settings_path, only=only, state_dir=state_dir), **options)

    return with_settings


def echo_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))
