"""Chromium, `laughline kiosk` and `laughline listen`, with real voices played into the virtual microphone."""

import configparser
import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from laughline.data.study import StudyEvent
from laughline.data.visits import TaskResult
from laughline.device.listener.ambient import AMBIENT_FILE
from laughline.device.store.database import open_store
from laughline.device.store.people import people
from laughline.device.store.tables import select
from laughline.device.system import installation
from laughline.host import services
from tests.device.kiosk.touch import (
    LEAN_CHROMIUM,
    expect_heading,
    expect_screen,
    press,
    tap,
    tap_twice,
    type_code,
    write_video,
)
from tests.device.listener.test_gate import gated
from tests.support.checks import at_peak, consent, real_cough, real_laughs, real_reading, real_vowels
from tests.support.commands import LAUGHLINE, laughline, wait_for
from tests.support.environment import program
from tests.support.listening import listening
from tests.support.sounds import noise

ROOM_TONE = np.tile(noise(10, -66), 60)


@pytest.fixture
def device(state_dir, microphone):
    """Start both services with these kiosk settings, and yield the listener and the page's address."""

    @contextmanager
    def start(kiosk_settings):
        settings = state_dir.with_name("laughline.toml")
        settings.write_text(f'time_zone = "UTC"\ntrust_clock = true\n[kiosk]\n{kiosk_settings}')
        command = [*LAUGHLINE, "kiosk", "--port", "0", "--state-dir", state_dir, "--settings", settings]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as kiosk:
            try:
                with listening(state_dir, microphone.environment, "--settings", settings) as listener:
                    yield listener, kiosk.stdout.readline().split()[-1]
                    listener.stop()
            finally:
                kiosk.kill()

    return start


@contextmanager
def installed_browser(playwright, root, url):
    """Run what the installer puts in the desktop's autostart, on a screen that exists only in memory."""
    program("chromium"), program("curl"), program("systemd-sysusers")
    installation.install([installation.KIOSK], microphone=None, root=root, prefix=services.PREFIX)
    entry = configparser.ConfigParser()
    entry.read(root / "etc/xdg/autostart/laughline-kiosk.desktop")
    command = [
        *(root / entry["Desktop Entry"]["Exec"].lstrip("/"), *LEAN_CHROMIUM, "--no-sandbox"),
        *("--ozone-platform=headless", "--ozone-override-screen-size=800,480", "--remote-debugging-port=0"),
    ]
    session = os.environ | {"XDG_RUNTIME_DIR": str(root), "HOME": str(root), "LAUGHLINE_KIOSK_URL": url}
    with subprocess.Popen(command, env=session, start_new_session=True, stderr=subprocess.DEVNULL) as script:
        try:
            port_file = root / "laughline-browser/DevToolsActivePort"
            port = wait_for(lambda: port_file.exists() and port_file.read_text().split(), 90)[0]
            [context] = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts
            yield context.pages[0] if context.pages else context.wait_for_event("page")
        finally:
            os.killpg(script.pid, signal.SIGKILL)


def stored(state_dir, record):
    with open_store(state_dir) as connection:
        return select(connection, record)


def attempt(page, microphone, samples, how=tap):
    """Do one take or reading, and return the text that answers it. A busy machine may lose its audio."""
    for _ in range(4):
        how(page, page.locator("button.primary").first.inner_text().strip())
        if expect_screen(page, "take", "reading", "no_answer") != "no_answer":
            player = microphone.play(samples)
            ends = "vowel_ready", "reading_ready", "laugh_ready", "done", "no_answer"
            if (after := expect_screen(page, "reading_paused", *ends)) == "reading_paused":
                how(page, page.locator("button.primary").first.inner_text().strip())
                after = expect_screen(page, *ends)
            text = page.locator("main").inner_text()
            player.wait()
            if after != "no_answer" and "missed part" not in text:
                return text
        expect_screen(page, "vowel_ready", "reading_ready")
    raise AssertionError("the machine is too busy to hear a take")


def start_check(page, who="Ana"):
    for label in ("Start a check", who, "I take none"):
        tap(page, label)
    expect_screen(page, "vowel_ready")


def enter_code(page, code):
    tap(page, "Start a check")
    expect_screen(page, "code")
    type_code(page, code)
    for label in ("Next", "Yes, that’s mine"):
        tap(page, label)


def test_a_newcomer_does_a_whole_check_at_a_walk_up_kiosk(
    page, device, microphone, state_dir, shared, tmp_path
):
    vowels, videos = real_vowels(shared), write_video(tmp_path / "videos/cat.webm").parent
    microphone.play(ROOM_TONE)
    with device(f'walk_up = true\nstudy = true\nlaughs_wanted = 2\nvideos = "{videos}"') as (listener, url):
        page.goto(url)
        expect_heading(page, "Ready")
        assert not microphone.is_open
        enter_code(page, "1002")
        for label in ("Yes, I agree", "Yes, I’ll join", "1 to 3 hours ago"):
            tap(page, label)
        expect_screen(page, "vowel_ready")

        slow_start = np.concatenate([real_cough(shared), np.zeros(16_000, np.float32), vowels[0]])
        assert "That was good" in attempt(page, microphone, slow_start)
        assert "Come closer" in attempt(page, microphone, at_peak(vowels[0], 0.012))
        assert "Read a short story" in attempt(page, microphone, vowels[2])
        assert "Time for a laugh" in attempt(page, microphone, real_reading(shared, seconds=20))
        tap_twice(page, "I’m ready", then="laughing")
        expect(page.locator(".whose")).to_have_text("Code 1002")
        microphone.play(np.tile(real_laughs(shared), 2))
        tap(page, "Yes, it’s me")
        expect(page.locator(".status")).to_have_text(
            "Code 1002 Thank you Your check was saved for your clinician.", use_inner_text=True
        )

        vowel, reading, laugh = stored(state_dir, TaskResult)
        with open_store(state_dir) as connection:
            [person] = people(connection)
        assert (person.name, {vowel.pseudonym, reading.pseudonym, laugh.pseudonym}) == (
            "1002",
            {person.pseudonym},
        )
        assert (vowel.kind, vowel.n, vowel.medication) == ("vowel", 3, "1_to_3h")
        assert (vowel.score, vowel.abstained) == (None, "unvalidated")
        assert (reading.kind, reading.language, reading.score_n) == ("reading", "en", 1)
        assert (laugh.kind, laugh.n >= 2) == ("spontaneous_laugh", True)
        assert {each.check_id for each in stored(state_dir, StudyEvent)} == {
            vowel.id,
            reading.id,
            laugh.id,
        }

        wait_for(lambda: not microphone.is_open)
        assert listener.status().laughs == 0
        assert not any(
            path.read_text() for path in Path(f"/proc/{listener.process.pid}").glob("task/*/children")
        )


def test_a_whole_check_by_keyboard_in_the_installed_browser_through_a_noise_gate(
    playwright, device, microphone, state_dir, shared, tmp_path_factory
):
    (state_dir / AMBIENT_FILE).unlink()
    with (
        device('language = "it"\nlaughs_wanted = 2') as (listener, url),
        installed_browser(playwright, tmp_path_factory.mktemp("root"), url) as page,
    ):
        press(page, "No, solo nelle prove")
        expect_heading(page, "Pronto")
        assert page.evaluate("[innerWidth, innerHeight]") == [800, 480]
        wait_for(lambda: not microphone.is_open)
        for label in ("Inizia una prova", "Residente", "Sì, acconsento", "Non lo so"):
            press(page, label)
        expect_screen(page, "vowel_ready")
        assert "Molto bene" in attempt(page, microphone, gated(real_vowels(shared)[0]), press)
        press(page, "Basta così")
        expect_screen(page, "reading_ready")
        assert "ridere" in attempt(page, microphone, gated(real_reading(shared, seconds=20)), press)
        press(page, "Cominciamo")
        expect_screen(page, "laughing")
        microphone.play(gated(np.tile(real_laughs(shared), 2)))
        expect_heading(page, "Grazie")
        results = [(result.kind, result.language) for result in stored(state_dir, TaskResult)]
        assert results == [("vowel", ""), ("reading", "it"), ("posed_laugh", "")]
        listener.wait_until("ambient_off")

        for label in ("Scarta questa prova", "Sì, scarta"):
            press(page, label)
        expect_heading(page, "Scartata")
        assert stored(state_dir, TaskResult) == []


def test_a_check_that_is_cut_short_says_why_and_what_was_kept(page, device, microphone, state_dir, shared):
    for name in ("Ana", "Luis"):
        consent(state_dir, name)
    status, vowel = page.locator(".status"), real_vowels(shared)[0][:56_000]
    microphone.play(ROOM_TONE)
    with device("") as (listener, url):
        listener.wait_until("listening")
        page.goto(url)
        tap_twice(page, "Start a check", then="who")
        for label in ("Ana", "I take none"):
            tap(page, label)
        expect_screen(page, "vowel_ready")
        assert "That was good" in attempt(page, microphone, vowel)

        listener.process.send_signal(signal.SIGSTOP)
        expect(status).to_contain_text(
            "Ana No response The device has frozen. This check has not been kept.", use_inner_text=True
        )
        listener.process.send_signal(signal.SIGCONT)
        expect_heading(page, "That was good")

        tap_twice(page, "Stop", then="stopping")
        tap(page, "Stop, and keep them")
        expect(status).to_contain_text("The finished parts were kept.")
        tap(page, "Back to the start")
        expect(status).to_contain_text("A check is due for Luis.")

        start_check(page)
        page.reload()
        expect(status).to_contain_text("The last check was left unfinished. Nothing from it was kept.")

        start_check(page)
        laughline("mute", "2h", "--settings", state_dir.with_name("laughline.toml"), "--state-dir", state_dir)
        expect(status).to_contain_text("The microphone was muted.")
        tap(page, "Back to the start")
        expect(status).to_contain_text("muted until")
    assert [(result.kind, result.n) for result in stored(state_dir, TaskResult)] == [("vowel", 1)]


def test_a_walk_up_kiosk_tells_the_truth_of_a_microphone_that_is_unplugged_and_plugged_in_again(
    page, device, microphone, state_dir, shared
):
    consent(state_dir, "7")
    microphone.play(ROOM_TONE)
    with device('walk_up = true\ntasks = ["laughs"]\nlaughs_wanted = 1') as (_, url):
        page.goto(url)
        expect_heading(page, "Ready")

        def start():
            microphone.start()
            microphone.play(ROOM_TONE)
            expect_heading(page, "Ready")
            enter_code(page, "7")
            tap(page, "I take none")
            tap(page, "I’m ready")
            expect_screen(page, "laughing")

        microphone.stop()
        expect_heading(page, "Can’t hear")
        start()
        microphone.stop()
        expect(page.locator(".status")).to_contain_text("The microphone stopped working.")
        tap(page, "Back to the start")
        expect_heading(page, "Can’t hear")

        start()
        microphone.play(real_laughs(shared))  # the next person's
        tap(page, "No, I’m someone else")
        expect(page.locator(".status")).to_contain_text("Someone else had taken over.")
        expect(page.locator(".status")).to_contain_text("Nothing from this check was kept.")
    assert stored(state_dir, TaskResult) == []


def test_a_port_in_use_is_named(state_dir):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in laughline("kiosk", "--port", port, "--state-dir", state_dir, status=1).stderr
