"""Dates as people type them."""

from datetime import date, datetime

import click

from laughline.data.period import ALL_TIME, DATE_FORMATS


def parse_day(text: str) -> date:
    try:
        moment: datetime = click.DateTime(DATE_FORMATS).convert(
            " ".join(text.replace(",", " ").split()), None, None
        )
    except click.BadParameter:
        raise click.BadParameter(f"write {text!r} with the year first, such as 2026-03-01") from None
    if not 1970 <= moment.year < ALL_TIME.last.year:
        raise click.BadParameter(f"{text!r} is not between 1970 and {ALL_TIME.last.year}")
    return moment.date()
