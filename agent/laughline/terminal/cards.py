"""A model's card as text."""

from textwrap import shorten
from typing import Any

import click

from laughline.models.card import CARD_FILE
from laughline.models.model import Model

_CREDIT_CHARACTERS = 300  # a collection of sounds may credit hundreds of people
_MORE_CREDITS = f" … (the rest is in {CARD_FILE})"


def describe_model(model: Model) -> str:
    card = model.card
    cutoffs = " and ".join(
        f"a cut-off of {each.threshold:.2f}" + (f" for {each.scope.words}" if each.scope else "")
        for each in model.evidence.cutoffs
    )
    credits = [shorten(each, _CREDIT_CHARACTERS, placeholder=_MORE_CREDITS) for each in card.training.credits]
    facts = [
        ("Model", f"{model.id}, with {len(card.inputs)} inputs and {cutoffs}"),
        ("Evidence", describe_evaluation(model.evidence.evaluation)),
        ("Data", card.training.data),
        ("Method", card.training.method),
        *(("Credit", credit) for credit in credits),
        ("Terms", card.training.terms),
    ]
    formatter = click.HelpFormatter()
    formatter.write_dl(facts)
    return "\n".join(
        [card.name, *(f"! {warning}" for warning in card.warnings), formatter.getvalue().rstrip()]
    )


def describe_evaluation(evaluation: dict[str, Any]) -> str:
    auc = evaluation.get("auc")
    return str(
        evaluation.get("summary") or (f"AUC {auc:.2f}" if isinstance(auc, float) else "Not evaluated.")
    )
