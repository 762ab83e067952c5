"""What a box's tag, class, id and ARIA role say about its purpose."""

import re
from types import MappingProxyType

from blowsh.content.html.layout import Layout

# Tags are written in angle brackets; the rest are words of class names, ids and roles.
_VOCABULARY = {
    "main": "<main> main primary",
    "article": "<article> article story entry blog",
    "body": "body text prose markdown rich richtext rte wysiwyg description desc cooked",
    "content": "content contents",
    "post": "post message topic thread answer question reply bbp forum discussion",
    "docs": "doc docs document documentation rst api reference highlight code admonition",
    "item": "product products item card grid listing results collection tile",
    "section": "<section> section hero feature features faq accordion tab tabs service services",
    "nav": "<nav> nav navbar navigation menubar breadcrumb breadcrumbs pagination pager skip",
    "menu": "menu submenu megamenu dropdown toolbar topbar drawer offcanvas mobile",
    "header": "<header> header masthead head",
    "footer": "<footer> footer contentinfo copyright colophon legal disclaimer bottom foot",
    "aside": "<aside> aside sidebar side complementary widget rail secondary",
    "toc": "toc index outline",
    "consent": "cookie cookies consent gdpr cmp onetrust privacy",
    "dialog": "<dialog> dialog alertdialog modal popup overlay tooltip popover toast lightbox",
    "comment": "comment comments respond disqus review reviews testimonial testimonials",
    "related": "related recommended recommendations recent popular trending latest more similar"
    " next prev previous teaser upsell",
    "share": "share sharing social follow like likes reaction reactions vote actions feedback",
    "advert": "ad ads advert advertisement sponsor sponsored promo banner cta",
    "signup": "newsletter subscribe subscription signup login register cart account contact",
    "form": "<form> <fieldset> form search filter filters facet facets sort btn button",
    "byline": "meta byline date time timestamp tags tag category categories info stats",
    "author": "author bio user profile avatar signature member",
    "caption": "<figure> <figcaption> caption credit gallery image photo video media",
    "slider": "slider carousel swiper slick slide",
    "quote": "<blockquote> quote tweet",
    "table": "<table>",
    "list": "<ul> <ol> <dl>",
}
ROLES = tuple(_VOCABULARY)
_ROLE_OF_WORD = MappingProxyType(
    {word: index for index, words in enumerate(_VOCABULARY.values()) for word in words.split()}
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These classes describe a post's subject or the page's state, not the element's purpose.
_INCIDENTAL_CLASS = re.compile(r"(?<!\S)(?:tag|category|has|no|with|is|text)-\S+|\S*[:\[]\S*")


def box_names(layout: Layout) -> list[str]:
    """Each box's class, id, role and microdata property, as one string."""
    names = []
    for box in layout.boxes:
        if box.start == box.end or box.parent < 0:
            names.append("")
            continue
        attributes = box.node.attributes
        name = attributes.get("class") or ""
        for key in ("id", "role", "itemprop"):
            if key in attributes:
                name = f"{name} {attributes[key]}"
        names.append(name)
    return names


def box_roles(layout: Layout, names: list[str]) -> list[frozenset[int]]:
    """Each box's own roles, as indices into `ROLES`."""
    known: dict[tuple[str, str], frozenset[int]] = {}
    roles = []
    for box, name in zip(layout.boxes, names, strict=True):
        found = known.get((box.tag, name))
        if found is None:
            words = [f"<{box.tag}>", *_WORD.findall(_INCIDENTAL_CLASS.sub("", name[:500]))]
            indices = map(_ROLE_OF_WORD.get, map(str.lower, words))
            found = known[box.tag, name] = frozenset(i for i in indices if i is not None)
        roles.append(found)
    return roles
