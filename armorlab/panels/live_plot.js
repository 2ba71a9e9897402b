// One plot of a panel. The style sheet gives it room, and it draws itself to fill that room with text of the same size.
const NARROW = 480;
const NARROWEST_PLOT = 120;
const LETTER = { title: 7.6, subtitle: 5.6 }; // a generous width for one letter, in pixels

function inLines(text, letters) {
  if (typeof text !== "string" || text.length <= letters) return text;
  return text.match(new RegExp(`\\S.{0,${Math.floor(letters) - 1}}(?=\\s|$)|\\S+`, "g"));
}

// Vega wraps nothing, so titles are broken into lines, and legends and labels are held to the room.
function fitted(plot, room, mostColumns) {
  if (plot.facet && room < NARROW) mostColumns = 2;
  const text = JSON.stringify(plot, (key, value) => {
    if (key === "axis" && value?.labelLimit) return { ...value, labelLimit: Math.min(value.labelLimit, room * 0.42) };
    if (key === "legend" && value?.labelLimit) value = { ...value, labelLimit: Math.min(value.labelLimit, room - 100) };
    if (key === "legend" && value?.orient === "bottom" && mostColumns) {
      return { ...value, titleOrient: "top", columns: Math.min(value.columns ?? Infinity, mostColumns) };
    }
    return value;
  });
  const spec = JSON.parse(text);
  if (spec.facet && spec.columns && spec.spec.width) {
    spec.columns = Math.max(1, Math.min(spec.columns, Math.floor((room - 50) / (spec.spec.width + 20))));
  }
  if (spec.title) {
    const title = typeof spec.title === "string" ? { text: spec.title } : spec.title;
    title.text = inLines(title.text, room / LETTER.title);
    title.subtitle &&= inLines([title.subtitle].flat().join(" "), room / LETTER.subtitle);
    spec.title = title;
  }
  return spec;
}

// The fields whose values get a colour, a place on an axis or the like, in the order that the rows give.
function namingFields(part) {
  if (!part || typeof part !== "object") return [];
  const { tooltip, text, ...channels } = part.encoding ?? {};
  const isNaming = ({ type, scale }) => ["nominal", "ordinal"].includes(type) && scale !== null;
  const own = Object.values(channels).flatMap((each) => [each, each.condition ?? {}]).filter(isNaming);
  const inner = [part.spec, ...(part.layer ?? []), ...(part.hconcat ?? []), ...(part.vconcat ?? [])];
  return [...own.map((each) => each.field), ...inner.flatMap(namingFields)];
}

// HTML that follows a plot. Like the plot's marks, its buttons send a pick.
class Beside {
  constructor(onPick) {
    this.box = document.createElement("div");
    this.box.className = "armorlab-beside tex2jax_ignore mathjax_ignore";
    this.box.tabIndex = -1;
    this.box.addEventListener("click", (event) => {
      const button = event.target.closest("[data-pick]");
      // The second click of a double click would land on whatever has moved under the pointer.
      if (button && event.detail < 2) onPick(button.dataset.pick);
    });
  }

  show(html, plotBox) {
    plotBox?.classList.toggle("armorlab-picks", Boolean(html));
    if (!html) return this.box.remove();
    if (plotBox.nextSibling !== this.box) plotBox.after(this.box);
    if (html === this.html) return;
    const buttons = () => [...this.box.querySelectorAll("[data-key]")];
    const [key, place] = [document.activeElement?.dataset.key, buttons().indexOf(document.activeElement)];
    const title = () => this.box.firstElementChild?.textContent;
    const was = title();
    patch(this.box, (this.html = html));
    if (title() !== was) this.box.lastElementChild.scrollTop = 0;
    if (place < 0) return;
    // The keyboard stays with the same piece, or where the list has grown, with the first that is new.
    const same = key !== "more:" && buttons().find((each) => each.dataset.key === key);
    (same || buttons()[place] || this.box).focus();
  }
}

class LivePlot {
  constructor(spec, { stretches, rows }, onPick) {
    Object.assign(this, { spec, stretches, names: rows, onPick, sent: {}, naming: namingFields(spec) });
    this.key = JSON.stringify([spec, stretches, rows]);
    this.box = document.createElement("div");
    this.box.className = stretches ? "armorlab-plot armorlab-stretches" : "armorlab-plot";
    if (stretches) this.box.style.flexGrow = spec.width;
  }

  // A plot on a hidden tab has no room, and keeps what it had.
  measure() {
    return (this.stretches ? this.box.clientWidth : this.box.closest(".armorlab-chart").clientWidth) || this.room;
  }

  async show(rows, room = 800) {
    const changed = this.names.filter((name) => rows[name] !== this.sent[name]);
    this.sent = rows;
    const wasSqueezed = this.mostColumns || Math.min(room, this.room) < NARROW;
    if (!this.view || (room !== this.room && wasSqueezed)) {
      this.mostColumns = null;
      await this.embed(rows, room);
    } else if (changed.length) {
      await this.update(changed.map((name) => [name, JSON.parse(rows[name])]));
    }
    this.room = room;
    if (!this.stretches) return;
    await this.fill();
    while (this.spare() < 0 && this.mostColumns !== 1) {
      this.mostColumns = this.mostColumns ? 1 : 2; // what still sticks out is the legend
      await this.embed(rows, room);
      await this.fill();
    }
  }

  // Vega would keep old names in their old order, colour and spacing, so if any name differs, all are blanked first.
  async update(tables) {
    const namesIn = (rows) => JSON.stringify(this.naming.map((field) => [...new Set(rows.map((row) => row[field]))]));
    if (tables.some(([name, rows]) => namesIn(rows) !== namesIn(this.view.data(name)))) {
      const blanks = Object.fromEntries(this.naming.map((field) => [field, ""]));
      for (const [name, rows] of tables) this.change(name, rows.map((row) => ({ ...row, ...blanks })));
      await this.view.runAsync();
    }
    for (const [name, rows] of tables) this.change(name, rows);
    await this.view.resize().runAsync();
  }

  // Rows are altered where they stand, so Vega keeps their marks and draws only those that differ.
  change(name, rows) {
    const [olds, changes] = [this.view.data(name), this.view.changeset()];
    changes.remove(olds.slice(rows.length)).insert(rows.slice(olds.length));
    for (const [i, old] of olds.slice(0, rows.length).entries()) {
      for (const field in { ...old, ...rows[i] }) if (old[field] !== rows[i][field]) changes.modify(old, field, rows[i][field]);
    }
    this.view.change(name, changes);
  }

  spare() {
    return this.room - Number(this.box.querySelector("svg").getAttribute("width"));
  }

  async embed(rows, room) {
    const spec = fitted(this.spec, room, this.mostColumns);
    spec.datasets ??= {};
    for (const name of this.names) spec.datasets[name] = JSON.parse(rows[name]);
    if (this.stretches) spec.width = Math.max(NARROWEST_PLOT, room - 80);
    const target = document.createElement("div");
    const { view } = await armorlabEmbed(target, spec, { actions: false, renderer: "svg" });
    view.addEventListener("click", (_, item) => item?.datum?.pick != null && this.onPick(item.datum.pick));
    this.close();
    this.box.replaceChildren(target);
    if (!this.stretches) this.box.style.setProperty("--own-width", `${target.querySelector("svg").getAttribute("width")}px`);
    this.view = view;
  }

  // Axes and labels take what they need, and the plot has the rest. A little slack saves drawing twice on most moves.
  async fill() {
    for (let tries = 0; tries < 3; tries++) {
      const spare = this.spare();
      const width = Math.max(NARROWEST_PLOT, this.view.width() + spare - 8);
      if ((spare >= 0 && spare <= 32) || width === this.view.width()) return;
      await this.view.width(width).resize().runAsync();
    }
  }

  close() {
    this.view?.finalize();
  }
}
