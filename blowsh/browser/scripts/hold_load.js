// Browsh takes its snapshot on `load` and then closes the tab, which is too early for most pages.
// This lets the page hear its own `load` while Browsh hears only the one that release.js sends.
//
// Browsh listens in the bubbling phase. The page's listeners are moved to the capturing phase,
// and the event is stopped between the two.
() => {
  if (window !== top || !location.protocol.startsWith("http")) return;

  const isRelease = (event) => event.detail === "blowsh.release";
  const moved = new WeakMap();

  addEventListener(
    "load",
    (event) => {
      if (isRelease(event)) window.onload = null;
      else event.stopPropagation();
    },
    true,
  );
  // `onload` cannot be moved, so it is called from a listener that can.
  addEventListener(
    "load",
    (event) => typeof window.onload === "function" && window.onload(event),
    true,
  );

  for (const name of ["addEventListener", "removeEventListener"]) {
    EventTarget.prototype[name] = new Proxy(EventTarget.prototype[name], {
      apply(original, target, values) {
        const [type, listener, options] = values;
        if ((target ?? window) !== window || type !== "load" || Object(listener) !== listener) {
          return Reflect.apply(original, target, values);
        }
        if (!moved.has(listener)) {
          moved.set(listener, (event) => {
            if (isRelease(event)) return;
            if (typeof listener === "function") listener.call(window, event);
            else listener.handleEvent(event);
          });
        }
        const capturing = { once: options?.once, signal: options?.signal, capture: true };
        return original.call(window, type, moved.get(listener), capturing);
      },
    });
  }
}
