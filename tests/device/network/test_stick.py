import logging

import pytest

from laughline.data.errors import InputError
from laughline.device.network.stick import NOTE_FILE, find_files, join_from, read_network

PLAIN = "network: Casa Muñoz\npassword: p=ss: #w0rd\n"


def plug(stick, content, name="laughline-wifi.txt"):
    (stick / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return stick / name


def note(stick):
    return (stick / NOTE_FILE).read_text("utf-8-sig")


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", " \t\n\n")),
        "Our new router\n\n PASSWORD = p=ss: #w0rd\nNetwork name :\u00a0Casa Muñoz",
        "Network name (SSID): Casa Muñoz\nWPA2 Key: p=ss: #w0rd\nAdmin password: 1234",
        "Nombre de red: Casa Muñoz\ncontrasena: p=ss: #w0rd",
        "Nome rete: Casa Muñoz\nPassword Wi-Fi: p=ss: #w0rd",
        "SSID=Casa Muñoz\nContraseña:p=ss: #w0rd",
    ],
)
def test_a_file_reads_the_same_however_it_was_typed_and_saved(stick, content):
    assert read_network(plug(stick, content)) == ("Casa Muñoz", "p=ss: #w0rd")


@pytest.mark.parametrize(
    "name", ["laughline-wifi.txt", "LAUGHLINE-WIFI.TXT", "Laughline Wi-Fi.txt.txt", "laughline_wifi"]
)
def test_the_file_is_found_under_the_names_that_people_give_it(stick, name):
    for other in ("wifi.txt", "._laughline-wifi.txt", NOTE_FILE):
        plug(stick, PLAIN, other)
    assert find_files() == []
    path = plug(stick, PLAIN, name)
    assert find_files() == [path]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "names no network"),
        ("Casa\np=ss: #w0rd", "names no network"),
        (f"network: {'n' * 33}", "too long"),
        (PLAIN + "network: Another", "more than one"),
        (PLAIN.encode("cp1252"), "choose UTF-8"),
        ("{\\rtf1 " + PLAIN, "plain text"),
        (PLAIN * 200, "short"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_used_says_why_without_quoting_itself(stick, content, cause):
    with pytest.raises(InputError, match=cause) as error:
        read_network(plug(stick, content))
    assert "w0rd" not in str(error.value)


def test_a_stick_joins_a_network_whose_name_and_password_were_typed_loosely(air, stick, caplog):
    caplog.set_level(logging.INFO)
    air.add_router("Ana’s Wi-Fi", "it's secret")
    air.add_router("Quoted", '"its own secret"')
    air.add_router("Hidden", "hidden secret", is_hidden=True)
    air.add_router("Open")
    for text, name in (
        ("network: ana's wi-fi\npassword: it’s secret", "Ana’s Wi-Fi"),
        ('network: "Quoted"\npassword: "its own secret"', "Quoted"),
        ("network: Hidden\npassword: “hidden secret”", "Hidden"),
        ("network: Open", "Open"),
    ):
        assert join_from(plug(stick, text))
        assert air.current == name
        assert "has joined" in note(stick)
        assert "secret" not in note(stick) + caplog.text
    assert caplog.text.count("joined") == 4


def test_a_stick_that_fails_gets_the_cause_and_the_old_network_stays(air, stick):
    for name in ("Home", "HOME"):
        air.add_router(name, "the password")
    air.add_router("Open twin")
    for text, cause in (
        ("network: Home\npassword: The Password", "refused the password"),
        ("network: Home", "refused the password"),
        ("network: Open twin\npassword: the password", "refused the password"),
        ("network: home\npassword: the password", "several networks"),
        ("network: Hom\npassword: the password", "in range"),
    ):
        assert not join_from(plug(stick, text))
        assert cause in note(stick)
        assert (air.current, len(air.profiles)) == ("Old router", 1)


def test_a_stick_that_takes_no_note_still_gives_its_network(air, stick):
    air.add_router("Home", "the password")
    (stick / NOTE_FILE).mkdir()
    assert join_from(plug(stick, "network: Home\npassword: the password"))
