// One image that never arrives keeps `load` from firing, and some pages only start on it.
() => {
  if (document.readyState === "interactive") dispatchEvent(new Event("load"));
}
