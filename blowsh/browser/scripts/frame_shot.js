// Loads the pictures and fonts that a screenshot will show, and gives the box to capture.
async (selector, fullPage) => {
  const PICTURES_MS = 3000;
  let element = null;
  try {
    element = selector ? document.querySelector(selector) : null;
  } catch {
    return { problem: "invalid" };
  }
  if (selector && !element) return { problem: "absent" };

  const pictures = [...document.images].filter(
    (picture) => fullPage || element || picture.getBoundingClientRect().top < innerHeight,
  );
  for (const picture of pictures) picture.loading = "eager";
  await Promise.race([
    Promise.allSettled([document.fonts.ready, ...pictures.map((picture) => picture.decode())]),
    new Promise((done) => setTimeout(done, PICTURES_MS)),
  ]);
  const pending = pictures.filter((picture) => !picture.complete).length;

  // Firefox captures only within the root's box, which without a doctype can be smaller than the page.
  const root = document.documentElement;
  const page = document.scrollingElement ?? root;
  if (root.scrollHeight < page.scrollHeight) root.style.minHeight = `${page.scrollHeight}px`;

  // In an app's layout it is a tall pane that scrolls, and the page stays one screen high.
  const panes = (element || fullPage ? [...document.querySelectorAll("body, body *")] : []).filter(
    (pane) =>
      pane !== page &&
      pane.clientHeight > innerHeight / 2 &&
      pane.clientWidth > innerWidth / 3 &&
      (!element || (pane !== element && pane.contains(element))) &&
      /auto|scroll/.test(getComputedStyle(pane).overflowY),
  );
  const folded = Math.max(0, ...panes.map((pane) => pane.scrollHeight - pane.clientHeight));
  const state = { pending, folded, screen: [innerWidth, innerHeight] };

  if (element) {
    element.scrollIntoView({ behavior: "instant", block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const box = { x: x + scrollX, y: y + scrollY, width, height };
    const isOutside = box.x + width < 1 || box.y + height < 1 || box.x >= root.scrollWidth || box.y >= root.scrollHeight;
    return width < 1 || height < 1 || isOutside ? { problem: "hidden" } : { ...box, ...state };
  }
  return fullPage
    ? { x: 0, y: 0, width: page.scrollWidth, height: Math.max(page.scrollHeight, innerHeight), ...state }
    : { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ...state };
}
