// Runs in the page's own world before its scripts, and keeps count of the work they have pending.
() => {
  // One blocks on a dialog that WebDriver cannot dismiss; the other would take the tab away.
  for (const name of ["print", "close"]) window[name] = new Proxy(window[name], { apply() {} });

  if (window !== top || !location.protocol.startsWith("http")) return;

  const SOON_MS = 2000;
  const LEAVING_MS = 1000;
  // A timer set from this many nested timers is a poll or a ticker, not a step in loading.
  const MAX_TIMER_DEPTH = 3;

  const soon = new Set();
  const live = new Set();
  let depth = 0;
  let openEnded = false;
  let requests = 0;
  let changes = 0;
  let changedAt = performance.now();

  // A Proxy keeps the function's name and native source, which some pages check.
  const wrap = (owner, name, traps) => {
    if (owner[name]) owner[name] = new Proxy(owner[name], traps);
  };
  const forget = (id) => (soon.delete(id), live.delete(id));
  const pause = ((set) => (ms) => new Promise((done) => set(done, ms)))(setTimeout.bind(window));

  wrap(window, "setTimeout", {
    apply(set, self, [callback, delay, ...rest]) {
      const ownDepth = depth + 1;
      const run = function (...values) {
        forget(id);
        depth = ownDepth;
        try {
          return typeof callback === "function" ? callback.apply(this, values) : (0, eval)(callback);
        } finally {
          depth = 0;
        }
      };
      const id = set.call(window, run, delay, ...rest);
      live.add(id);
      if (!(delay > SOON_MS) && ownDepth <= MAX_TIMER_DEPTH) soon.add(id);
      return id;
    },
  });
  wrap(window, "setInterval", {
    apply(set, self, values) {
      const id = set.apply(window, values);
      live.add(id);
      return id;
    },
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, { apply: (clear, self, [id]) => (forget(id), clear.call(window, id)) });
  }
  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    wrap(window, name, {
      construct: (...call) => ((openEnded = true), Reflect.construct(...call)),
    });
  }

  // WebDriver tells of requests and navigations too, but on a busy machine it tells too late.
  const requested = () => {
    requests += 1;
    return () => {
      requests -= 1;
      changedAt = performance.now();
    };
  };
  wrap(window, "fetch", {
    apply: (...call) => Reflect.apply(...call).finally(requested()),
  });
  wrap(XMLHttpRequest.prototype, "send", {
    apply(send, request, values) {
      send.apply(request, values);
      if (request.readyState !== XMLHttpRequest.DONE) {
        request.addEventListener("loadend", requested(), { once: true });
      }
    },
  });
  addEventListener("beforeunload", () => setTimeout(() => {}, LEAVING_MS));

  const observer = new MutationObserver(() => {
    changes += 1;
    changedAt = performance.now();
  });
  const observe = (root) => {
    observer.observe(root, { subtree: true, childList: true, characterData: true });
    return root;
  };
  observe(document);
  wrap(Element.prototype, "attachShadow", { apply: (...call) => observe(Reflect.apply(...call)) });

  const refreshes = () => document.querySelector('meta[http-equiv="refresh" i]') !== null;

  // Answers as soon as the page has been still for `quietMs`, and at the latest after `withinMs`.
  const activity = async (quietMs, withinMs, selector) => {
    const until = performance.now() + withinMs;
    const stillFor = () => performance.now() - changedAt;
    const busy = () => document.readyState !== "complete" || soon.size || stillFor() < quietMs;
    while (busy() && performance.now() < until) await pause(10);
    let matched = false;
    try {
      matched = Boolean(selector && document.querySelector(selector));
    } catch {
      matched = true; // Firefox cannot test this selector, so there is nothing to wait for.
    }
    return {
      ready: document.readyState,
      stillMs: stillFor(),
      timersSoon: soon.size > 0,
      requesting: requests > 0,
      mayChange: live.size > 0 || requests > 0 || openEnded || refreshes(),
      version: `${performance.timeOrigin}:${changes}`,
      matched,
    };
  };
  Object.defineProperty(window, Symbol.for("blowsh.activity"), { value: activity });
}
