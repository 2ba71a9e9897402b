// Draws a panel's plots once, then only swaps their rows. Python has already escaped all text in `above` and `below`.
function render({ model, el }) {
  const [above, holder, below] = ["above", "chart", "below"].map((name) => {
    const part = el.appendChild(document.createElement("div"));
    part.className = `armorlab-${name}`;
    return part;
  });
  el.classList.add("armorlab-results");
  const pick = (value) => model.send({ pick: value });
  const beside = new Beside(pick);
  let spec, busy, stale, width, rooms;
  let plots = [];
  let shown = {};
  const boxes = () => [holder, ...plots.map((plot) => plot.box)];

  // Python sends one chart made of rows of plots. Each is drawn apart, so that a row can wrap and a plot can stay.
  function layOut() {
    const { vconcat, usermeta, config, datasets, $schema } = JSON.parse(spec);
    const olds = new Map(plots.map((plot) => [plot.key, plot]));
    holder.style.minHeight = `${holder.offsetHeight}px`; // so that the page does not jump meanwhile
    holder.replaceChildren();
    plots = vconcat.flatMap(({ hconcat }, i) => {
      const row = holder.appendChild(document.createElement("div"));
      row.className = "armorlab-plots";
      return hconcat.map((own, j) => {
        const made = new LivePlot({ $schema, config, datasets, background: "transparent", ...own }, usermeta.plots[i][j], pick);
        const plot = olds.get(made.key) ?? made;
        olds.delete(made.key);
        row.append(plot.box);
        return plot;
      });
    });
    olds.forEach((plot) => plot.close());
    resized.disconnect();
    for (const box of boxes()) resized.observe(box);
    rooms = null;
  }

  async function draw() {
    const frame = model.get("frame");
    if (spec !== model.get("spec")) {
      spec = model.get("spec");
      layOut();
    }
    beside.show(frame.beside, plots[0]?.box);
    if (!rooms) {
      // Plots with a size of their own go first, as the others share what is left.
      for (const plot of plots) if (!plot.stretches) await plot.show(frame.rows, plot.measure());
      rooms = plots.map((plot) => plot.measure());
    }
    const measured = rooms;
    for (const [i, plot] of plots.entries()) await plot.show(frame.rows, measured[i]);
    holder.style.minHeight = "";
    if (frame.above !== shown.above) patch(above, frame.above);
    if (frame.below !== shown.below) patch(below, frame.below);
    requestAnimationFrame(() => stackWideTables(el)); // just before painting, when the page is laid out anyway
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
        plots.splice(0).forEach((plot) => plot.close()); // any of them may be half drawn
        shown = {};
        above.textContent = `The chart could not be drawn: ${error.message}`;
      });
    }
    busy = false;
  }

  const resized = new ResizeObserver(() => {
    const now = boxes().map((box) => box.clientWidth).join();
    if (now === width || !holder.clientWidth) return;
    [width, rooms] = [now, null];
    requestAnimationFrame(update);
  });
  el.addEventListener("toggle", () => stackWideTables(el), true); // a folded table is not measured
  watchKernel(model, el);
  model.on("change:frame", update);
  update();
  return () => {
    resized.disconnect();
    plots.forEach((plot) => plot.close());
  };
}

export default { render };
