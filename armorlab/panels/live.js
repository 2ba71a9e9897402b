// Draws a panel's chart once, then only swaps its rows. Python has already escaped all text in `above` and `below`.
function render({ model, el }) {
  const [above, holder, below] = ["above", "chart", "below"].map((name) => {
    const part = el.appendChild(document.createElement("div"));
    part.className = `armorlab-${name}`;
    return part;
  });
  el.style.cssText = "width:100%;min-width:0;color:var(--jp-content-font-color1)";
  holder.style.overflowX = "auto";
  let view, spec, busy, stale;
  let shown = {};

  async function draw() {
    const frame = model.get("frame");
    if (spec !== model.get("spec")) {
      spec = model.get("spec");
      view?.finalize();
      holder.replaceChildren();
      const whole = { datasets: {}, ...JSON.parse(spec) };
      for (const [name, rows] of Object.entries(frame.rows)) whole.datasets[name] = JSON.parse(rows);
      const target = holder.appendChild(document.createElement("div"));
      ({ view } = await vegaEmbed(target, whole, { actions: false, renderer: "svg" }));
      view.addEventListener("click", (_, item) => item?.datum?.pick != null && model.send({ pick: item.datum.pick }));
    } else {
      const changed = Object.entries(frame.rows).filter(([name, rows]) => rows !== shown.rows[name]);
      for (const [name, rows] of changed) view.data(name, JSON.parse(rows));
      if (changed.length) await view.resize().runAsync();
    }
    if (frame.above !== shown.above) above.innerHTML = frame.above;
    if (frame.below !== shown.below) below.innerHTML = frame.below;
    holder.style.opacity = below.style.opacity = frame.working || frame.stale ? 0.4 : 1;
    document.getElementById("vg-tooltip-element")?.classList.remove("visible"); // its mark may be gone
    el.dataset.frame = frame.working ? "working" : frame.count;
    shown = frame;
  }

  async function update() {
    stale = true;
    if (busy) return;
    busy = true;
    await null; // a message changes both values before either is read
    while (stale) {
      stale = false;
      await draw().catch((error) => {
        spec = null;
        shown = {};
        above.textContent = `The chart could not be drawn: ${error.message}`;
      });
    }
    busy = false;
  }

  watchKernel(model, el);
  model.on("change:frame", update);
  update();
  return () => view?.finalize();
}

export default { render };
