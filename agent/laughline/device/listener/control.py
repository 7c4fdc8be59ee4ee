"""The listener's Unix socket: one line of JSON asks, and one answers. No audio ever crosses it."""

import os
import select
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from laughline.data.errors import LaughlineError
from laughline.host.files import FILE_MODE

SYSTEM_STATE = Path("/var/lib/laughline")
SYSTEM_RUNTIME = Path("/run/laughline")  # in memory, so the controls work while the disk is full
_SOCKET_FILE = "control.sock"
_MAX_PATH_BYTES = 100  # of a socket's address
_MAX_REQUEST_BYTES = 4096
_MAX_CLIENTS = 32  # that have not finished asking; past it, the oldest is dropped

Message = dict[str, Any]


class NotRunningError(LaughlineError):
    pass


def _folder(state_dir: Path) -> Path:
    return SYSTEM_RUNTIME if state_dir.resolve() == SYSTEM_STATE and SYSTEM_RUNTIME.is_dir() else state_dir


@contextmanager
def _address(state_dir: Path) -> Iterator[str]:
    path = _folder(state_dir) / _SOCKET_FILE
    if len(bytes(path)) <= _MAX_PATH_BYTES:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{_SOCKET_FILE}"
    finally:
        os.close(folder)


def ask(state_dir: Path, command: str, *, timeout_s: float = 15, **arguments: object) -> Message:
    """Send a command to the listener, and return its answer."""
    try:
        with socket.socket(socket.AF_UNIX) as client, _address(state_dir) as address:
            client.settimeout(timeout_s)
            client.connect(address)
            client.sendall(msgspec.json.encode({"command": command, **arguments}) + b"\n")
            with client.makefile("rb") as answers:
                answer = msgspec.json.decode(answers.readline(), type=Message)
    except (FileNotFoundError, ConnectionError, msgspec.DecodeError) as error:
        raise NotRunningError("the listener is not running") from error
    except PermissionError as error:
        raise LaughlineError(f"{state_dir}: permission denied; use sudo, or join its group") from error
    except OSError as error:
        raise LaughlineError(f"the listener does not answer ({error.strerror or error})") from error
    if "error" in answer:
        raise LaughlineError(answer["error"])
    return answer


class ControlServer:
    """Answers requests on the socket. Only the holder of the state folder's lock may make one."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir, self._path = state_dir, _folder(state_dir) / _SOCKET_FILE
        self._socket: socket.socket | None = None
        self._clients: dict[socket.socket, bytes] = {}  # and what each has sent so far

    def serve(self, handle: Callable[[Message], Message], *, wait_s: float, wake: int) -> None:
        """Sleep until a request has been answered, or until `wake` is readable or the time is up.

        It never waits for a client, so a slow one holds up neither the listener nor a mute.
        """
        if self._socket is None or not os.path.exists(self._path):  # noqa: PTH110 (Path.exists can raise)
            self.close()
            self._socket = self._bind()
        deadline = time.monotonic() + wait_s
        while True:
            sources: list[Any] = [wake, *self._clients, *filter(None, [self._socket])]
            ready = select.select(sources, [], [], max(0, deadline - time.monotonic()))[0]
            answered = [self._receive(client, handle) for client in ready if client in self._clients]
            if self._socket is not None and self._socket in ready:
                self._accept(self._socket)
            if any(answered) or wake in ready or time.monotonic() >= deadline:
                return

    def close(self) -> None:
        for client in list(self._clients):
            self._drop(client)
        if self._socket is not None:
            self._socket.close()
            with suppress(OSError):
                self._path.unlink()

    def _accept(self, server: socket.socket) -> None:
        with suppress(OSError):
            client = server.accept()[0]
            client.setblocking(False)
            self._clients[client] = b""
        if len(self._clients) > _MAX_CLIENTS:
            self._drop(next(iter(self._clients)))

    def _receive(self, client: socket.socket, handle: Callable[[Message], Message]) -> bool:
        """Take what a client has sent. Return whether that completed its request, which is then answered."""
        data = b""
        with suppress(OSError):
            data = client.recv(_MAX_REQUEST_BYTES)
        request = self._clients[client] = self._clients[client] + data
        if data and b"\n" not in data and len(request) < _MAX_REQUEST_BYTES:
            return False
        try:
            answer = handle(msgspec.json.decode(request.partition(b"\n")[0], type=Message))
        except (LaughlineError, OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            answer = {"error": str(error)}
        with suppress(OSError):
            client.sendall(msgspec.json.encode(answer) + b"\n")  # it fits in the socket's buffer
        self._drop(client)
        return True

    def _drop(self, client: socket.socket) -> None:
        del self._clients[client]
        client.close()

    def _bind(self) -> socket.socket | None:
        """Return a listening socket, or None while the disk refuses: the listener then tries again later."""
        server, path = socket.socket(socket.AF_UNIX), self._path
        try:
            path.unlink(missing_ok=True)
            with _address(self._state_dir) as address:
                server.bind(address)
            path.chmod(FILE_MODE)  # before listen, so that nobody connects under looser permissions
            server.listen()
            server.setblocking(False)
        except OSError:
            server.close()
            return None
        return server
