import json
import os
import socket
from contextlib import ExitStack, closing

from laughline.device.listener.control import ControlServer


def test_clients_that_send_slowly_hold_up_nobody_and_are_answered_in_the_end(tmp_path):
    wake, waker = os.pipe()
    with closing(ControlServer(tmp_path)) as server, ExitStack() as stack:
        stack.callback(os.close, wake), stack.callback(os.close, waker)

        def serve(wait_s):
            server.serve(lambda request: request, wait_s=wait_s, wake=wake)

        def connect(data):
            client = stack.enter_context(socket.socket(socket.AF_UNIX))
            client.connect(str(tmp_path / "control.sock"))
            client.sendall(data)
            serve(0)
            return client

        serve(0)
        slow = [connect(b'{"command": ') for _ in range(40)]
        prompt = connect(b'{"command": "mute"}\n')
        serve(30)
        assert json.loads(prompt.recv(99, socket.MSG_DONTWAIT)) == {"command": "mute"}
        assert slow[0].recv(99, socket.MSG_DONTWAIT) == b"", "the oldest make room"
        slow[-1].sendall(b'"state"}\n')
        serve(30)
        assert json.loads(slow[-1].recv(99, socket.MSG_DONTWAIT)) == {"command": "state"}
