"""What each HTML element means for Markdown."""

SKIPPED = frozenset({
    "-comment", "-doctype", "area", "base", "canvas", "col", "colgroup", "datalist", "embed",
    "head", "iframe", "link", "map", "meta", "noembed", "noframes", "param", "rp", "script",
    "select", "source", "style", "svg", "template", "textarea", "title", "track", "wbr",
})  # fmt: skip

BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form",
    "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "html", "legend", "li", "main",
    "menu", "nav", "ol", "p", "pre", "search", "section", "summary", "table", "tbody", "td",
    "tfoot", "th", "thead", "tr", "ul",
})  # fmt: skip

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

TEXT = "-text"
