from helpers import ROOT

from restyle.experiment.manual import manual


def test_the_settings_page_is_current_and_explains_every_key():
    assert (ROOT / "docs/reference/settings.md").read_text() == manual() + "\n"
    assert "| None |" not in manual()
