from urllib.parse import urlsplit

import pooch
import pytest


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """A reader that overlooks a test's files must fail, not download the real corpus."""
    retrieve = pooch.retrieve

    def guarded(url, *arguments, **options):
        assert urlsplit(url).hostname == "127.0.0.1", f"would download {url}"
        return retrieve(url, *arguments, **options)

    monkeypatch.setattr(pooch, "retrieve", guarded)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
