import pytest

from blowsh.content.sniff import sniff

PAGE = b"<!DOCTYPE html><html><p>Hi"


@pytest.mark.parametrize(
    ("head", "content_type", "path", "kind"),
    [
        (PAGE, "text/html", "/", "html"),
        (PAGE, "application/pdf", "/a.pdf", "html"),
        (PAGE, "application/json", "/", "html"),
        (b"<?xml version='1.0'?><!-- c --><html xmlns='x'>", "application/xml", "/", "html"),
        (PAGE.decode().encode("utf-16"), "", "/", "html"),
        (b"just words", "TEXT/HTML; charset=utf-8", "/", "html"),
        (b"[1] A note <b>here</b>", "text/html", "/", "html"),
        (b"<p>Hi</p>", "", "/", "html"),
        (b"<p>Hi</p>", "text/plain", "/", "text"),
        (b"# Hi", "text/markdown", "/", "markdown"),
        (b"<div align=center>\n\n# Hi", "text/plain", "/README.md?raw=1", "markdown"),
        (b"# Hi", "text/plain", "/a.txt?x=.md", "text"),
        (b'{"a": "<html>"}', "text/html", "/", "json"),
        (b"42", "application/ld+json", "/", "json"),
        (b"<?xml version='1.0'?><rss version='2.0'>", "text/html", "/", "xml"),
        (b"%PDF-1.7\n", "text/html", "/", "pdf"),
        (b"A PDF starts with %PDF-1.7", "text/plain", "/", "text"),
        (b"PK\x03\x04", "text/plain", "/", "office"),
        (b"\x89PNG\r\n\x1a\n", "text/html", "/", "binary"),
        (bytes(range(256)), "text/plain", "/", "binary"),
        (b"\x1b[31mred\x1b[0m\x0c\n" * 20, "application/octet-stream", "/", "text"),
        (b"", "", "/", "text"),
    ],
)
def test_kind(head, content_type, path, kind):
    assert sniff(head, content_type, "https://site.test" + path) == kind
