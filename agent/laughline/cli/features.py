"""`laughline features`."""

from pathlib import Path

import click

from laughline.audio import SAMPLE_RATE
from laughline.audio.files import stream_file
from laughline.audio.folders import with_folders_opened
from laughline.cli.progress import each_file
from laughline.data.errors import InputError
from laughline.features.cepstra import Features, TooShortError, cepstral_features
from laughline.features.settings import BANKS, MOMENTS, TRACKS, Bank, CepstralSettings, Framing
from laughline.host.workers import OnProgress
from laughline.terminal.options import PATH, echo_json, json_option


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--bank", type=click.Choice(BANKS, case_sensitive=False), default="mfcc", show_default=True)
@click.option("--hop-ms", type=click.IntRange(5, 25), default=10, show_default=True, help="Between frames.")
@click.option("--pre-emphasis", type=click.FloatRange(0, 1, max_open=True), default=0.97, show_default=True)
@json_option
def features(files: tuple[Path, ...], bank: Bank, hop_ms: int, pre_emphasis: float, as_json: bool) -> None:
    """Print each whole file's 156 cepstral values. A folder stands for the recordings in it."""
    settings = CepstralSettings(bank, framing=Framing(hop_ms * SAMPLE_RATE // 1000, pre_emphasis))

    def extract(path: Path, on_progress: OnProgress) -> Features:
        try:
            return cepstral_features(stream_file(path, on_progress), settings)
        except TooShortError as error:
            raise InputError(f"{path}: {error}") from error

    for path, values in each_file(with_folders_opened(files), extract, parallel=True):
        name = click.format_filename(path)
        if as_json:
            echo_json({"path": name, "features": dict(zip(settings.names, values.tolist(), strict=True))})
            continue
        click.echo(f"{name} ({bank})\n{'':5}" + "".join(f"{moment:>11}" for moment in MOMENTS))
        for track, table in zip(TRACKS, values.reshape(len(TRACKS), len(MOMENTS), -1), strict=True):
            for index, row in enumerate(table.T):
                click.echo(f"{track + str(index):5}" + "".join(f"{value:11.4f}" for value in row))
