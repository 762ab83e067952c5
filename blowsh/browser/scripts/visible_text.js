() => (document.body?.innerText ?? "").toWellFormed()
