"""Who is at the screen. A name or code travels only in a form's body, so no address or history holds one."""

from collections.abc import Sequence

from flask import abort, render_template, request

from laughline.data.records import Person
from laughline.device.kiosk.context import current_settings, say, state_dir
from laughline.device.store.database import open_store
from laughline.device.store.people import MAX_NAME_LENGTH, find_person, is_name, people

_NAMES_PER_SCREEN = 4


def posted_name() -> str:
    return " ".join(request.form["name"].split())


def chosen_name() -> str:
    name = posted_name()
    return name if is_name(name) else abort(400)


def known_person(name: str) -> Person | None:
    """Return the person with this name or pseudonym."""
    with open_store(state_dir(), create=False) as connection:
        return find_person(connection, name)


def name_of(pseudonym: str | None) -> str:
    """Return a person's name, or nothing if they have been erased."""
    return person.name if pseudonym and (person := known_person(pseudonym)) else ""


def consenting_names() -> list[str]:
    with open_store(state_dir(), create=False) as connection:
        return [person.name for person in people(connection)]


def profile_names() -> list[str]:
    """Return the settings' names, then others who consented. A home with neither gets one profile."""
    stored = consenting_names()
    listed = [
        person.name if (person := known_person(name)) else name for name in current_settings().kiosk.profiles
    ]
    return list(dict.fromkeys([*listed, *stored])) or [say("who.only_profile")]


def name_chooser(template: str, names: Sequence[object], **context: object) -> str:
    """Render one screenful of names, since a longer list would have to be dragged."""
    first = max(0, request.args.get("first", 0, type=int))
    stop = first + _NAMES_PER_SCREEN
    next_first = stop if stop < len(names) else 0
    following = next_first if len(names) > _NAMES_PER_SCREEN else None
    return render_template(template, names=names[first:stop], following=following, **context)


def name_keys(*, endpoint: str, back: str, fault: str | None = None, typed: str = "") -> str:
    """Render the keys on which a name is typed. `fault` names what was wrong with the last one."""
    field = {"typed": typed, "longest": MAX_NAME_LENGTH}
    return render_template("name.html", endpoint=endpoint, back=back, fault=fault, **field)
