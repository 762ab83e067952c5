// JSON text of {value}, of {thrown}, or of {} if the value is longer than `maxChars`.
// A promise is awaited first, and a function called.
async (given, maxChars) => {
  const MAX_DEPTH = 50;
  let left = maxChars;

  const plain = (value, enclosing) => {
    left -= typeof value === "string" ? value.length : 1;
    if (left < 0 || value === undefined || value === null) return null;
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value === "boolean" || Number.isFinite(value)) return value;
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) {
      return plain(String(value));
    }
    if (value === window) return "[window]";
    if (value instanceof Node) return plain(value.outerHTML ?? value.textContent ?? "[document]");
    if (enclosing.includes(value)) return "[circular]";
    if (enclosing.length >= MAX_DEPTH) return "[too deep]";
    const inner = (item) => plain(item, [...enclosing, value]);
    if (typeof value.toJSON === "function") return inner(value.toJSON());
    if (!(value instanceof Map) && Symbol.iterator in value) return Array.from(value, inner);
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [String(key), inner(item)]));
  };

  let answer;
  try {
    const outcome = await given;
    const value = plain(typeof outcome === "function" ? await outcome() : outcome, []);
    answer = left < 0 ? {} : { value };
  } catch (error) {
    answer = { thrown: String(error?.constructor === Object ? JSON.stringify(error) : error) };
  }
  // Without this, the page's last console lines could arrive after the answer.
  await new Promise((done) => setTimeout(done, 20));
  return JSON.stringify(answer);
}
