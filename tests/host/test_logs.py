import logging

from laughline.host.logs import RateLimit


def test_a_repeating_message_is_limited_and_does_not_hide_another():
    limit = RateLimit()
    passed = [
        limit.filter(logging.makeLogRecord({"msg": "not hearing: %s", "args": (n,)})) for n in range(50)
    ]
    assert sum(passed) == 10
    assert limit.filter(logging.makeLogRecord({"msg": "stopped"}))
