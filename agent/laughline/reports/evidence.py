"""What stands behind a model's scores, in a clinician's words."""

from laughline.analysis.scores import predictive_value
from laughline.data.scores import FIGURES, Cutoff, ModelEvidence


def mark(model: ModelEvidence | None) -> str:
    """Return the few words that go beside each score of a model that is not to be trusted."""
    if model is None:
        return "no evidence on file"
    if model.labels != "real":
        return f"{model.labels.replace('_', '-')} labels"
    return "" if model.is_trusted else "not validated"


def figures(model: ModelEvidence) -> str:
    given, parts = model.evaluation, {}
    for name, label in FIGURES.items():
        if name in given:
            form = "{:.2f}" if name == "auc" else "{:.0%}"
            ends = " to ".join(map(form.format, given.get(f"{name}_interval", ())))
            parts[name] = f"{label} {form.format(given[name])}" + (f" ({ends})" if ends else "")
    people = f", in {given['people']:,} people" if "people" in given else ""
    if "cutoff_people" in given and "specificity" in parts:
        people += f"; {parts.pop('specificity')}, in the {given['cutoff_people']:,} who set the cut-off"
    return f"{', '.join(parts.values())}{people}." if parts else "Its card gives no evaluation."


def meaning_of_a_positive(model: ModelEvidence, prevalence: float) -> str:
    if not model.is_trusted:
        return "A positive says nothing about disease."
    meanings = [_meaning(each, prevalence) for each in model.cutoffs]
    if all(each.scope for each in model.cutoffs):
        meanings.append("Where no cut-off was set, a score only ranks.")
    return " ".join(meanings)


def _meaning(cutoff: Cutoff, prevalence: float) -> str:
    where = f" for {cutoff.scope.words}" if cutoff.scope else ""
    given, start = cutoff.evaluation, f"A score of {cutoff.threshold:.2f} or more is a positive{where}."
    if "sensitivity" not in given or "specificity" not in given:
        return f"{start} The card gives no sensitivity and specificity, so what that means is unknown."
    if (share := predictive_value(given["sensitivity"], given["specificity"], prevalence)) is None:
        return f"{start} The model gave none when it was evaluated."
    right = round(100 * share)
    return (
        f"{start} Where {prevalence * 100:g}% of people have Parkinson's disease, "
        f"{f'about {right}' if right else 'fewer than 1'} in 100 positives would have it."
    )
