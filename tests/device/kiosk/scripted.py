"""A listener that says what a test tells it to, for the screens that a real one passes in a moment."""

import os
import threading

import msgspec

from laughline.device.checks.view import Recollection, View
from laughline.device.listener.control import ControlServer
from laughline.device.listener.mute import read_mute
from laughline.device.listener.status import Live


class ScriptedListener:
    def __init__(self, state_dir):
        self.live, self.view = Live(reason="listening", clock_trusted=True), View(id="1", stage="room")
        self.recollection, self.requests = Recollection(), []
        self._state_dir, self._server, self._is_running = state_dir, ControlServer(state_dir), True
        self._wake, self._waker = os.pipe()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._server.serve(self._answer, wait_s=0, wake=self._wake)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._is_running = False
        os.close(self._waker)
        self._thread.join()
        self._server.close()
        os.close(self._wake)

    def asked(self, command):
        return [request for request in self.requests if request["command"] == command]

    def _run(self):
        while self._is_running:
            self._server.serve(self._answer, wait_s=1, wake=self._wake)

    def _answer(self, request):
        self.requests.append(request)
        live = msgspec.structs.replace(self.live, mute=read_mute(self._state_dir))
        if request["command"] == "check_recall":
            return msgspec.to_builtins(self.recollection)
        return msgspec.to_builtins(self.view if request["command"].startswith("check") else live)
