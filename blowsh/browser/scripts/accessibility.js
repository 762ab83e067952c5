// A line for each node that assistive technology would announce: role, name, state and box.
// Null if the selector is not CSS. It follows the common cases of the ARIA rules, not all of them.
(selector, maxLines) => {
  const ROLES = {
    article: "article", aside: "complementary", blockquote: "blockquote", button: "button",
    dd: "definition", details: "group", dialog: "dialog", dt: "term", fieldset: "group",
    figure: "figure", form: "form", h1: "heading", h2: "heading", h3: "heading", h4: "heading",
    h5: "heading", h6: "heading", hr: "separator", iframe: "iframe", li: "listitem", main: "main",
    menu: "list", meter: "meter", nav: "navigation", ol: "list", option: "option", output: "status",
    p: "paragraph", progress: "progressbar", search: "search", summary: "button", table: "table",
    td: "cell", textarea: "textbox", tr: "row", ul: "list",
  };
  const INPUT_ROLES = {
    button: "button", checkbox: "checkbox", file: "button", image: "button", number: "spinbutton",
    radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
  };
  const NAMED_BY_CONTENT = new Set([
    "button", "cell", "checkbox", "columnheader", "heading", "link", "menuitem", "option", "radio",
    "rowheader", "switch", "tab", "tooltip", "treeitem",
  ]);
  const CONTROLS = "a[href], button, input, select, textarea, [role]";
  const MAX_INDENT = 20;

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const children = (node) => {
    const assigned = node.localName === "slot" ? node.assignedNodes() : [];
    return assigned.length ? assigned : [...(node.shadowRoot ?? node).childNodes];
  };
  const role = (element) => {
    const given = tidy(element.getAttribute("role")).split(" ")[0];
    if (given) return ["none", "presentation", "generic"].includes(given) ? "" : given;
    switch (element.localName) {
      case "a": return element.hasAttribute("href") ? "link" : "";
      case "img": return element.getAttribute("alt") === "" ? "" : "img";
      case "svg": return ownName(element) ? "img" : "";
      case "input": return INPUT_ROLES[element.type] ?? "textbox";
      case "select": return element.multiple ? "listbox" : "combobox";
      case "section": return ownName(element) ? "region" : "";
      case "th": return element.parentElement?.querySelector("td") ? "rowheader" : "columnheader";
      case "header":
      case "footer":
        if (element.closest("article, aside, main, nav, section")) return "";
        return element.localName === "header" ? "banner" : "contentinfo";
      default: return Object.hasOwn(ROLES, element.localName) ? ROLES[element.localName] : "";
    }
  };
  const content = (element) =>
    tidy(element.innerText ?? element.textContent) ||
    tidy(element.querySelector("[alt]")?.getAttribute("alt")) ||
    tidy(element.querySelector("[aria-label]")?.getAttribute("aria-label"));
  const labelText = (label) =>
    [...label.childNodes].filter((n) => !n.matches?.("select, textarea")).map((n) => n.textContent).join("");
  const ownName = (element) => {
    const ids = tidy(element.getAttribute("aria-labelledby")).split(" ");
    return [
      ids.map((id) => element.getRootNode().getElementById(id)?.textContent ?? "").join(" "),
      element.getAttribute("aria-label"),
      [...(element.labels ?? [])].map(labelText).join(" "),
      element.getAttribute("alt"),
      element.querySelector(":scope > :is(caption, legend, figcaption, title)")?.textContent,
      element.localName === "input" && INPUT_ROLES[element.type] === "button" ? element.value : "",
    ].map(tidy).find(Boolean);
  };
  const states = (element, kind) => {
    const aria = (name) => element.getAttribute(`aria-${name}`);
    const hasValue = ["textbox", "searchbox", "spinbutton", "slider", "combobox"].includes(kind);
    const expanded = element.localName === "summary" ? `${element.parentElement.open}` : aria("expanded");
    return [
      kind === "heading" && `level=${aria("level") ?? element.localName[1]}`,
      (element.checked || aria("checked") === "true") && "checked",
      (element.selected || aria("selected") === "true") && "selected",
      (element.disabled || aria("disabled") === "true") && "disabled",
      expanded && `expanded=${expanded}`,
      hasValue && element.value && element.type !== "password" && `value=${JSON.stringify(element.value)}`,
    ].filter(Boolean);
  };

  const lines = [];
  const write = (depth, kind, name, extra, boxed) => {
    const { x, y, width, height } = boxed.getBoundingClientRect();
    const box = [x + scrollX, y + scrollY, width, height].map(Math.round);
    const parts = [kind, name && JSON.stringify(name), ...extra, `[${box}]`].filter(Boolean);
    lines.push(`${"  ".repeat(Math.min(depth, MAX_INDENT))}- ${parts.join(" ")}`.toWellFormed());
  };

  let roots;
  try {
    roots = [...document.querySelectorAll(selector || "body")];
  } catch {
    return null;
  }
  const pending = roots.reverse().map((root) => [root, 0, false]);
  while (pending.length && lines.length < maxLines) {
    const [node, depth, isSaid] = pending.pop();
    if (node.nodeType === Node.TEXT_NODE && !isSaid && tidy(node.data)) {
      const range = document.createRange();
      range.selectNode(node);
      if (range.getClientRects().length) write(depth, "text", tidy(node.data), [], range);
    }
    if (node.nodeType !== Node.ELEMENT_NODE || node.getAttribute("aria-hidden") === "true") continue;
    const isShown =
      node.checkVisibility({ visibilityProperty: true }) ||
      node.matches("option, optgroup") ||
      getComputedStyle(node).display === "contents";
    if (!isShown) continue;

    const kind = role(node);
    const isLeaf = !node.querySelector(`${CONTROLS}, img, p, li, table`) && !node.shadowRoot;
    const own = kind && ownName(node);
    const saysContent = NAMED_BY_CONTENT.has(kind) || (isLeaf && !own && ["paragraph", "listitem"].includes(kind));
    if (kind) {
      const fallback = tidy(node.getAttribute("title") || node.getAttribute("placeholder"));
      write(depth, kind, own || (saysContent && content(node)) || fallback, states(node, kind), node);
    }
    if (node.matches("svg, textarea, option")) continue;
    const said = isSaid || saysContent || Boolean(node.control);
    for (const child of children(node).reverse()) pending.push([child, depth + Boolean(kind), said]);
  }
  return lines;
}
