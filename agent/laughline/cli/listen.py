"""`laughline listen`."""

import os
import sys
from functools import partial
from pathlib import Path

import click

from laughline.data.records import ReplayedFile
from laughline.device.clock import Clock
from laughline.device.listener.lock import sole_listener
from laughline.device.listener.writer import Writer
from laughline.host.logs import log, silence_native_libraries, start_logging
from laughline.host.settings import Settings
from laughline.models.model import Model
from laughline.pipeline import Pipeline
from laughline.terminal.options import PATH, model_option, settings_options


@click.command()
@click.option("--device", metavar="NAME", help="The microphone's name, or a part of it.")
@click.option("--input", "inputs", type=PATH, multiple=True, metavar="FILE", help="Replay a file, then exit.")
@click.argument("more_inputs", nargs=-1, type=PATH, metavar="")
@model_option
@settings_options
def listen(
    device: str | None,
    inputs: tuple[Path, ...],
    more_inputs: tuple[Path, ...],
    models: tuple[Path, ...],
    settings: Settings,
) -> None:
    """Listen for laughs, and keep only their aggregates."""
    if more_inputs and not inputs:
        raise click.UsageError("to replay files, put --input before them")
    if device and inputs:
        raise click.UsageError("give --device or --input, not both")
    if not inputs:
        silence_native_libraries()
    start_logging()
    pipeline = Pipeline(settings.state_path, map(Model, models))
    with sole_listener(settings.state_path):
        if inputs:
            _replay(inputs + more_inputs, pipeline, settings)
        else:
            _listen(device or settings.microphone, pipeline, settings)


def _listen(device: str | None, pipeline: Pipeline, settings: Settings) -> None:
    from laughline.audio.microphone import Microphone
    from laughline.device.listener.listener import Listener
    from laughline.device.listener.loop import run

    for note in pipeline.notes:
        log.info("%s", note)
    clock = Clock(always_trusted=settings.trust_clock)
    listener = Listener(settings, pipeline, Microphone(device, settings.channel), clock)
    closed = run(listener)
    if listener.writer.fault:
        log.error("the counts that were held in memory are lost: %s", listener.writer.fault)
    status = int(listener.writer.fault is not None)
    if not closed:
        os._exit(status)  # an ordinary exit would wait for the frozen sound server
    sys.exit(status)


def _replay(paths: tuple[Path, ...], pipeline: Pipeline, settings: Settings) -> None:
    from laughline.cli.progress import each_file
    from laughline.device.listener.replay import replay_file

    writer, clock = Writer(settings), Clock(always_trusted=settings.trust_clock)
    writer.write_or_fail(clock.now())  # before the work, not after it
    pipeline.recognise(writer.voice_prints())
    replay = partial(replay_file, pipeline=pipeline, writer=writer, clock=clock, zone=settings.zone)
    for path, heard in each_file(paths, replay):
        name = click.format_filename(path)
        if isinstance(heard, ReplayedFile):
            click.echo(f"laughline: {name} was replayed on {heard.day} already, so it counts once", err=True)
        else:
            click.echo(f"{name}: {len(heard.observations)} laughs in {heard.seconds:.1f} s, replayed")
    writer.close()
    for note in pipeline.notes:
        click.echo(note)
