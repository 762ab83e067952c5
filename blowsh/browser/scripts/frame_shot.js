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

  if (element) {
    element.scrollIntoView({ behavior: "instant", block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    if (width < 1 || height < 1) return { problem: "hidden" };
    return { x: x + scrollX, y: y + scrollY, width, height, pending };
  }
  const height = fullPage ? Math.max(document.documentElement.scrollHeight, innerHeight) : innerHeight;
  return { x: 0, y: fullPage ? 0 : scrollY, width: innerWidth, height, pending };
}
