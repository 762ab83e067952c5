"""The HTML behind a Document's Markdown, for callers that want both."""

from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from blowsh.content.document import Markup
from blowsh.content.html.links import absolute
from blowsh.content.html.source import source_block
from blowsh.content.markdown.targets import Targets


def markup_of(roots: Sequence[LexborNode], source: str, base_url: str, rendered: bool) -> Markup:
    """`roots` have lost all that the Markdown leaves out. Their addresses become absolute."""
    targets = Targets(base_url)
    images: list[str] = []
    for root in roots:
        for link in root.css("a[href]"):
            href = link.attrs["href"] or ""
            link.attrs["href"] = absolute(href, base_url) or href
        for image in root.css("img"):
            if url := targets.image_source(image, image.attributes):
                image.attrs["src"] = url
                images.append(url)
    cleaned = "".join(root.html or "" for root in roots)
    html, whole = (source_block(text, rendered=rendered).text for text in (cleaned, source))
    return Markup(html, whole, tuple(dict.fromkeys(images)))
