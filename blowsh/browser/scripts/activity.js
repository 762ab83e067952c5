// Asks watch.js how busy the page is. There is no answer until a web page has taken the tab over.
(quietMs, withinMs, selector) => {
  if (!/^https?:/.test(document.documentURI)) return null;
  return window[Symbol.for("blowsh.activity")]?.(quietMs, withinMs, selector) ?? null;
}
