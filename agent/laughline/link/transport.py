"""One MQTT connection, always over TLS with the broker's certificate and name checked."""

import select
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from laughline.data.errors import InputError, LaughlineError
from laughline.host.settings import FleetSettings, Settings

_KEEPALIVE_S, _CONNECT_S = 120, 30
_LULL_S = 0.02  # this long without a message ends a batch
_BATCH_MESSAGES, _BATCH_BYTES = 1000, 2**21
_NO_SUBSCRIBERS = 16  # MQTT 5, 3.4.2.1


class LinkError(LaughlineError):
    """The other side cannot be reached just now. Nothing is lost by trying again."""


def require_device(settings: Settings) -> None:
    """Refuse a clinic's settings, with which a device's commands would take the collector's place."""
    if settings.clinic.setup_dir is not None:
        raise InputError("these are the clinic's own settings; run this on a device")


def tls_context(ca_file: Path | None = None) -> ssl.SSLContext:
    """Return a client's context that trusts one certificate, or else the system's authorities."""
    context = ssl.create_default_context(cafile=ca_file)
    # Python 3.13 changed both defaults. `ca_file` may be the server's own certificate, whoever signed
    # it, and a clinic's authority need not have every extension that RFC 5280 asks for.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def read_password(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip("\r\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


class Account:
    """The broker's address and the credentials, read and checked before any connection."""

    def __init__(self, settings: Settings) -> None:
        if (fleet := settings.fleet) is None:
            raise InputError(
                "the fleet is off: on a device, run `laughline join FILE`, and at a clinic, "
                "`laughline clinic setup` (see docs/fleet.md)"
            )
        if not fleet.broker or fleet.username is None or fleet.password_file is None:
            raise InputError("the [fleet] settings need `broker`, `username` and `password_file`")
        self.fleet: FleetSettings = fleet
        self.name: str = fleet.username
        self.password_file = Path(fleet.password_file).expanduser()
        self.password = read_password(self.password_file)
        try:
            self.tls = tls_context(Path(fleet.ca_file).expanduser() if fleet.ca_file else None)
        except OSError as error:
            message = f"{fleet.ca_file}: cannot be read as a PEM certificate ({error.strerror})"
            raise InputError(message) from error


class Link:
    def __init__(self, account: Account, topic: str, *, is_busy: bool) -> None:
        self._where = f"{account.fleet.broker}:{account.fleet.port}"
        self._inbox: list[MQTTMessage] = []
        self._fault: str | None = None
        self._is_subscribed = False
        protocol = MQTTProtocolVersion.MQTTv311 if is_busy else MQTTProtocolVersion.MQTTv5
        self._client = client = Client(CallbackAPIVersion.VERSION2, protocol=protocol)
        client.username_pw_set(account.name, account.password)
        client.tls_set_context(account.tls)
        client.connect_timeout = _CONNECT_S
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._connected(reason, topic)
        client.on_subscribe = lambda _client, _data, _id, reasons, _properties: self._subscribed(reasons[0])
        if not is_busy:
            client.on_publish = lambda _client, _data, _id, reason, _properties: self._published(reason)
        client.on_message = lambda _client, _data, message: self._inbox.append(message)
        client.on_socket_open = _send_at_once

    @classmethod
    @contextmanager
    def open(cls, account: Account, topic: str, *, is_busy: bool = False) -> Iterator["Link"]:
        """Connect, and subscribe to a topic. The broker keeps nothing between connections.

        A busy link does without MQTT 5's reasons for a refusal, which cost more than storing a message.
        """
        link = cls(account, topic, is_busy=is_busy)
        try:
            link._connect(account.fleet)
            yield link
        finally:
            with suppress(OSError):
                link._client.disconnect()

    def publish(self, topic: str, payload: bytes, *, confirmed: bool = True) -> None:
        self._client.publish(topic, payload, qos=int(confirmed))

    def receive(self, seconds: float) -> list[MQTTMessage]:
        """Wait for a message, and return it with those that follow closely."""
        deadline, seen, size = time.monotonic() + seconds, 0, 0
        while seen < _BATCH_MESSAGES and size < _BATCH_BYTES:
            if len(self._inbox) > seen:
                size += sum(len(message.payload) for message in self._inbox[seen:])
                deadline, seen = min(deadline + _LULL_S, time.monotonic() + _LULL_S), len(self._inbox)
            elif (left := deadline - time.monotonic()) > 0:
                self._poll(min(left, 1))
            else:
                break
        messages, self._inbox = self._inbox, []
        return messages

    def _connect(self, fleet: FleetSettings) -> None:
        try:
            self._client.connect(fleet.broker, fleet.port, _KEEPALIVE_S)
        except ssl.SSLCertVerificationError as error:
            message = f"{self._where}: its certificate is not trusted ({error.verify_message})"
            raise LinkError(message) from error
        except (OSError, ValueError) as error:
            raise LinkError(f"{self._where}: cannot connect ({error})") from error
        deadline = time.monotonic() + _CONNECT_S
        while not self._is_subscribed:
            if time.monotonic() > deadline:
                raise LinkError(f"{self._where}: the broker does not answer")
            self._poll(1)

    def _poll(self, seconds: float) -> None:
        client, result = self._client, MQTTErrorCode.MQTT_ERR_NO_CONN
        if isinstance(connection := client.socket(), ssl.SSLSocket):
            wait_s = 0 if connection.pending() else seconds  # TLS may hold bytes that it has already read
            select.select([connection], [connection] if client.want_write() else [], [], wait_s)
            result = client.loop_read() or client.loop_write() or client.loop_misc()
        if self._fault or result != MQTTErrorCode.MQTT_ERR_SUCCESS:
            raise LinkError(f"{self._where}: {self._fault or 'the connection was lost'}")

    def _connected(self, reason: ReasonCode, topic: str) -> None:
        if reason.is_failure:
            self._fault = f"the broker refused the login ({reason}): its password is wrong, or was revoked"
        else:
            self._client.subscribe(topic, qos=0)  # only a receipt counts as delivery

    def _subscribed(self, reason: ReasonCode) -> None:
        self._is_subscribed = True
        if reason.is_failure:
            self._fault = f"the broker refused the subscription ({reason}); check its access rules"

    def _published(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._fault = f"the broker refused a message ({reason}); check its access rules"
        elif reason.value == _NO_SUBSCRIBERS:
            self._fault = "the broker answers, but the clinic's collector is not running"


def _send_at_once(_client: Client, _data: Any, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
