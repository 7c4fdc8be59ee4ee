"""`laughline demo`."""

import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from laughline.analysis.findings import Request
from laughline.analysis.overview import overview
from laughline.analysis.simulation import demonstration_findings
from laughline.audio.files import stream_file
from laughline.cli.scan import describe
from laughline.data.records import DailyStats
from laughline.data.speech import WATCHED_SPEECH_MEASURES
from laughline.data.wording import amount, term
from laughline.device.listener.replay import replayed
from laughline.device.store.aggregates import save
from laughline.device.store.database import open_store
from laughline.device.store.tables import select
from laughline.host.settings import WEB_PORT
from laughline.pipeline import Pipeline
from laughline.reports.files import page_of, write_cohort, write_device_page
from laughline.reports.html.cohort import by_urgency, cohort_sentence
from laughline.sample import READINGS, SAMPLE_FILE, SOUNDS
from laughline.screening.screener import find_screener
from laughline.screening.speech import observe
from laughline.terminal.extras import entry_point, needing_extra
from laughline.terminal.options import PATH

_WIDTH = 100
_DEFAULT_FOLDER = Path("laughline-demo")
_NEXT = {
    "laughline speech FILE": "measure your own reading, of about a minute",
    "laughline vowel FILE": "measure a held “aah”: pitch, jitter, shimmer and tremor",
    "laughline scan FILE": "find the laughs in any recording",
    "laughline listen": "count laughs at this computer's microphone, until you press Ctrl-C",
    "laughline demo --report": "write the clinician's pages for simulated patients",
    "laughline demo --clinic": "open the clinic's review queue on simulated patients",
}


@click.command()
@click.option("--screening", is_flag=True, help="Rehearse training and scoring on simulated people.")
@click.option("--report", is_flag=True, help="Write the clinician's pages for a simulated cohort.")
@click.option("--clinic", is_flag=True, help="Serve the clinic's web app on a simulated cohort.")
@click.option("--port", type=click.IntRange(0, 65_535), default=WEB_PORT, metavar="N", help="For --clinic.")
@click.option("--out", type=PATH, metavar="DIR", help="Where those three keep what they write.")
@click.pass_context
def demo(
    context: click.Context, screening: bool, report: bool, clinic: bool, port: int, out: Path | None
) -> None:
    """Find laughs and measure speech in bundled recordings. It needs no microphone, network or settings."""
    if screening:
        with needing_extra("train"):
            context.invoke(entry_point("rehearse"), out=out)
    if report:
        _write_reports(out or _DEFAULT_FOLDER)
    if clinic:
        with needing_extra("fleet"):
            entry_point("demo_clinic")(out or _DEFAULT_FOLDER, port)
    if not (screening or report or clinic):
        _listen_to_sample()
        _measure_readings()
        click.secho("\nWhere to go next", bold=True)
        for command, purpose in _NEXT.items():
            click.echo(f"  {command:26}{purpose}")


def _listen_to_sample() -> None:
    pipeline = Pipeline(state_dir=None)
    heard = pipeline.hear_file(SAMPLE_FILE)
    click.secho("Laughs are found among other sounds", bold=True)
    for sound in SOUNDS:
        counted = any(laugh.start < sound.end and laugh.end > sound.start for laugh in heard.observations)
        click.echo(f"{sound.start:7.1f} s  {sound.name:10}{'counted as a laugh' if counted else 'dropped'}")
    click.echo(f"\nThe listener heard {describe(heard)}")

    click.echo("\nIt keeps no audio and no single laugh, only the day's statistics:")
    with TemporaryDirectory() as folder, open_store(Path(folder)) as connection:
        save(connection, replayed(heard, pipeline, datetime.now(UTC).date()))
        for day in select(connection, DailyStats):
            label, mean = term(day.measure).label, amount(day.mean, day.measure)
            click.echo(f"  {label:23} n = {day.n}   mean {mean:10}  SD {day.sd or 0:.2f}")
    click.echo(click.wrap_text(" ".join(pipeline.notes), _WIDTH))


def _measure_readings() -> None:
    screener = find_screener("speech", None)
    readings = [observe(stream_file(path), screener) for path in READINGS.values()]
    click.secho("\nSpeech is measured and scored", bold=True)
    click.echo(
        "Parkinson's disease flattens the voice. Here is one reading, and the same flattened by a program:"
    )
    click.echo(" " * 27 + "".join(f"{name:>11}" for name in READINGS))
    for measure in WATCHED_SPEECH_MEASURES:
        values = "".join(f"{each.measures[measure.name]:11.1f}" for each in readings)
        click.echo(f"  {measure.label:25}{values}  {measure.sign}")
    click.echo(f"  {'Screening score':25}" + "".join(f"{each.score.value:11.2f}" for each in readings))
    evidence = screener.model.evidence.evaluation["summary"] if screener.model else ""
    meaning = "A higher score is more like the speech of patients. It is no diagnosis, and no person's risk."
    click.echo(click.wrap_text(f"{meaning} {evidence}", _WIDTH))


def _write_reports(out: Path) -> None:
    """Write a simulated cohort's pages into a folder."""
    request, page = Request(now=time.time()), out / "cohort.html"
    homes = demonstration_findings(request.now)
    write_cohort(page, rows := by_urgency(map(overview, homes.values())), request, links=True)
    for name in homes:
        write_device_page(page, homes.__getitem__, name)
    click.echo(f"A simulated cohort of {cohort_sentence(rows)}")
    click.echo(f"The cohort page:     {click.format_filename(page)}")
    click.echo(f"A patient's report:  {click.format_filename(page_of(page, min(row.name for row in rows)))}")
