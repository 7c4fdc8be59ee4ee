from string import Formatter

import pytest

from laughline.device.kiosk.catalogue import LANGUAGES, catalogue


def placeholders(language):
    return {
        key: {part[1] for part in Formatter().parse(text)} - {None}
        for key, text in catalogue(language).items()
    }


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"en"}))
def test_a_translation_has_every_message_with_the_same_placeholders(language):
    assert placeholders(language) == placeholders("en")
    assert [key for key, text in catalogue(language).items() if text == catalogue("en")[key]] == []
