// Sends the `load` that hold_load.js lets through to Browsh.
() => {
  dispatchEvent(new CustomEvent("load", { detail: "blowsh.release" }));
}
