"""The network service: it answers the kiosk, reads USB sticks, and never stops reconnecting."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.device.listener.control import Message
from laughline.device.network import stick
from laughline.device.network.view import Join, Outcome, Scan, WifiRequest, WifiView
from laughline.device.network.wifi import WifiError, open_wifi
from laughline.host.logs import log

# One failed handshake, as while a router restarts, makes NetworkManager take the password for wrong. It then
# leaves that network alone until it is asked for by name, whatever its retries are set to.
RECONNECT_EVERY_S = 180.0


class NetworkService:
    """Does one job at a time, in a thread, so that the kiosk gets an answer while a network is joined."""

    def __init__(self, *, is_locked: bool, seconds: Callable[[], float] = time.monotonic) -> None:
        self._is_locked = is_locked  # in a waiting room, where anyone can reach the screen and the sockets
        self._seconds, self._next_reconnect = seconds, seconds() + RECONNECT_EVERY_S
        self._turns = count()
        self._view = WifiView()
        self._has_joined: dict[Path, bool] = {}  # for each file that was tried, until its stick is pulled out
        self._worker = ThreadPoolExecutor(1, "wifi")
        self._jobs: list[Future[None]] = []

    def answer(self, message: Message) -> Message:
        request = msgspec.convert(message, WifiRequest)
        if self._is_locked:
            raise InputError("a walk-up kiosk's network is changed only by its administrator")
        if isinstance(request, Scan) and not self._view.is_busy:
            self._view = WifiView(is_busy=True)
            self._jobs.append(self._worker.submit(self._scan))
        elif isinstance(request, Join) and not self._view.is_busy:
            self._view = replace(self._view, is_busy=True, chosen=request.network, outcome=None)
            self._jobs.append(self._worker.submit(self._join, request))
        return msgspec.structs.asdict(self._view)

    def tick(self) -> Future[None]:
        """Start what is due, unless a job is under way. Return the latest job."""
        if all(job.done() for job in self._jobs):
            for job in self._jobs:
                job.result()  # an unforeseen error ends the service, and systemd starts it again
            self._jobs = [self._worker.submit(self._keep_connected)]
        return self._jobs[-1]

    def _scan(self) -> None:
        try:
            with open_wifi() as wifi:
                self._view = WifiView(networks=wifi.scan())
        except WifiError as error:
            log.warning("%s", error)
            self._view = WifiView(outcome="no_wifi")

    def _join(self, request: Join) -> None:
        outcome: Outcome = "no_wifi"
        try:
            with open_wifi() as wifi:
                outcome = wifi.join(request.network, request.password)
        except WifiError as error:
            log.warning("%s", error)
        log.info("a Wi-Fi network was chosen at the screen: %s", outcome)
        self._view = replace(self._view, is_busy=False, outcome=outcome)

    def _keep_connected(self) -> None:
        files = [] if self._is_locked else stick.find_files()
        self._has_joined = {
            path: self._has_joined[path] if path in self._has_joined else stick.join_from(path)
            for path in files
        }
        if self._seconds() >= self._next_reconnect:
            with suppress(WifiError):  # a device on a cable may have no Wi-Fi, and `doctor` says so
                self._reconnect()
            self._next_reconnect = self._seconds() + RECONNECT_EVERY_S

    def _reconnect(self) -> None:
        with open_wifi() as wifi:
            if not wifi.is_disconnected:
                return
            for path in [path for path, has_joined in self._has_joined.items() if not has_joined]:
                self._has_joined[path] = stick.join_from(path)  # its router may have been switched on since
            if wifi.is_disconnected:
                wifi.reconnect(next(self._turns))
