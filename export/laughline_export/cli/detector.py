"""`laughline train detector`."""

from importlib.util import find_spec
from pathlib import Path

import click

from laughline.data.errors import LaughlineError
from laughline_export.cli.distilling import default_data, effort_option
from laughline_export.cli.options import out_option, seed_option


@click.command("detector")
@click.argument("corpora", nargs=-1, type=click.Path(path_type=Path), metavar="[FOLDER]...")
@click.option("--fine-tune", is_flag=True, help="Rebuild the encoder too. It needs the distil group.")
@click.option(
    "--distil", is_flag=True, help="Rebuild the small network and the encoder too. It takes over an hour."
)
@effort_option
@out_option
@seed_option
def train_detector(
    corpora: tuple[Path, ...], fine_tune: bool, distil: bool, effort: float, out: Path, seed: int
) -> None:
    """Train the laugh detector on folders of labelled sounds.

    A folder holds a manifest.csv (only its train split is read), VocalSound, ESC-50, or your own sounds in
    subfolders named for what they are. The default is the folders laughs, bursts, home and rooms in
    $LAUGHLINE_SHARED/data.
    """
    from laughline.detect.encoder import ENCODER_FILE
    from laughline.detect.network import NETWORK_FILE
    from laughline_export.detector import corpus, training

    rebuild = [NETWORK_FILE, ENCODER_FILE] if distil else [ENCODER_FILE] if fine_tune else []
    if rebuild and not (find_spec("torch") and find_spec("transformers")):
        raise LaughlineError(
            "rebuilding a network needs PyTorch: run it as `uv run --group distil laughline train detector`"
        )
    corpora = corpora or tuple(default_data() / name for name in ("laughs", "bursts", "home", "rooms"))
    sources = [source for folder in corpora for source in corpus.find_sources(folder)]
    out.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
    model = training.train_detector(sources, out, seed=seed, rebuild=rebuild, effort=effort)
    figures = model.card.evaluation
    click.echo(
        f"Wrote {model.id} to {out}. At its threshold of {model.card.threshold}, it found "
        f"{figures['sensitivity']:.0%} of laugh clips (AUC {figures['auc']:.3f}).\n{figures['summary']}"
    )
