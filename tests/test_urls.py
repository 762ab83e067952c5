import pytest

from blowsh.errors import FetchError
from blowsh.net.urls import normalise


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a.test/x", "https://a.test/x"),
        ("a.test:8080", "https://a.test:8080/"),
        ("//a.test", "https://a.test/"),
        (" <HTTP://A.test:80/X> ", "http://a.test/X"),
        ("http://a.test/?q=<b>", "http://a.test/?q=%3Cb%3E"),
        ("http://bücher.test/é#/route", "http://xn--bcher-kva.test/%C3%A9#/route"),
        ("http://a.test/a%2Fb", "http://a.test/a%2Fb"),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
        ("http://0xb.1/", "http://11.0.0.1/"),
    ],
)
def test_an_address_is_brought_to_one_form(given, expected):
    assert normalise(given) == expected


@pytest.mark.parametrize(
    "given",
    [
        *("file:///x", "javascript:1+1", "mailto:a@a.test", "/x", "http://", "two words"),
        *("http://a.test:99999/", "http://a.test:0/", "http://1.2.3.4.5/", "http://256.0.0.1/"),
        *("http://[::1", "http://a..test/", "http://a.test/\ud800", "http://a.test/" + "x" * 9000),
        *("http://u:hunter2@a.test/", "ftp://u:hunter2@a.test/"),
    ],
    ids=lambda given: ascii(given[:30]),
)
def test_what_is_no_web_address_is_refused_without_quoting_a_password(given):
    with pytest.raises(FetchError, match="invalid_url") as refusal:
        normalise(given)
    assert "hunter2" not in str(refusal.value)
