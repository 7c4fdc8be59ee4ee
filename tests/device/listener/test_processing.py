import os

from laughline.device.listener.processing import processing

MIXER = """Simple mixer control 'Mic',0
  Capabilities: cvolume cvolume-joined cswitch cswitch-joined
  Mono: Capture 16 [100%] [23.81dB] [on]
Simple mixer control 'Auto Gain Control',0
  Capabilities: pswitch pswitch-joined
  Mono: Playback [on]
Simple mixer control 'Noise Suppression',0
  Mono: Playback [off]
"""


def test_only_the_processing_that_is_on_is_named(tmp_path, monkeypatch):
    (tmp_path / "amixer").write_text(f'#!/bin/sh\n[ "$*" = "-c 2 scontents" ] && cat <<END\n{MIXER}END\n')
    (tmp_path / "amixer").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert processing("USB Audio", "hw:2,0", is_gated=False) == [
        "automatic gain is on; run `amixer -c 2 set 'Auto Gain Control' off`"
    ]
    assert processing("alsa_input.usb-Mic", "", is_gated=False) == []
    assert "sound server" in processing("alsa_input.usb-Mic.echo-cancel", "", is_gated=False)[0]
    assert "noise gate" in processing("USB Audio", "", is_gated=True)[0]
