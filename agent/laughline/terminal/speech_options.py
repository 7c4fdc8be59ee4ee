"""The options that say what was spoken. Each gives its command the name as it is stored, or else None."""

import click

from laughline.data.speech import TEXT_RULE, language_code, text_name


def _language(context: click.Context, option: click.Parameter, written: str | None) -> str | None:
    code = None if written is None else language_code(written)
    if written is not None and code is None:
        advice = f"give the language's two-letter code, such as `it` or `en`, and not {written!r}"
        raise click.BadParameter(advice)
    return code


def _text(context: click.Context, option: click.Parameter, written: str | None) -> str | None:
    name = None if written is None else text_name(written)
    if written is not None and name is None:
        raise click.BadParameter(f"it {TEXT_RULE}")
    return name


language_option = click.option(
    "--language", metavar="CODE", callback=_language, help="The language spoken, such as `it`."
)
text_option = click.option(
    "--text",
    metavar="NAME",
    callback=_text,
    help="The name of the text that was read. A cut-off applies only to its own text and language.",
)
