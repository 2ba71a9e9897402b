// A reader who comes back from a spreadsheet, or from another page, may have changed the campaign's files.
function render({ model, el }) {
  let inside = false;
  const arrive = () => model.send({});

  function follow(event) {
    const was = inside;
    inside = Boolean(el.closest(".armorlab-panel")?.contains(event.target));
    if (inside && !was) arrive();
  }

  const until = new AbortController();
  const options = { capture: true, signal: until.signal };
  for (const name of ["pointerover", "focusin"]) window.addEventListener(name, follow, options);
  window.addEventListener("focus", (event) => event.target === window && arrive(), options);
  document.documentElement.addEventListener("pointerleave", () => (inside = false), { signal: until.signal });
  arrive();
  return () => until.abort();
}

export default { render };
