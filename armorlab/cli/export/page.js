// Follows the panels' own script. Python has worked out every position, so a control only chooses which one to show.
async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function element(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Adds a control, and gives a function that says which of its stops it is at.
function addControl(row, { label, kind, stops, start }, moved) {
  const box = element(row, "label", { className: kind, oninput: moved });
  const words = element(box, "span", { textContent: label });
  if (kind === "switch") {
    const tick = element(box, "input", { type: "checkbox", checked: start === 1 });
    return () => Number(tick.checked);
  }
  if (kind === "list") {
    const list = element(box, "select", { ariaLabel: label });
    for (const [i, stop] of stops.entries()) list.add(new Option(stop, stop, false, i === start));
    return () => list.selectedIndex;
  }
  box.style.flexBasis = `${label.length + Math.max(...stops.map((stop) => stop.length))}ch`; // so that no move rewraps it
  const readout = element(words, "b");
  const slider = element(box, "input", { type: "range", max: stops.length - 1, value: start, ariaLabel: label });
  return () => {
    readout.textContent = slider.ariaValueText = stops[slider.value];
    return Number(slider.value);
  };
}

async function bringToLife(panel) {
  const { controls, screens, texts } = await unpack(panel.dataset.screens);
  const written = (part) =>
    typeof part === "number" ? texts[part] : Object.fromEntries(Object.entries(part).map(([k, v]) => [k, written(v)]));
  const still = panel.firstElementChild;
  const row = element(panel, "div", { className: "controls" });
  const places = controls.map((control) => addControl(row, control, move));
  let state, changed;
  let count = 0;

  function move() {
    const position = controls.reduce((sum, { stops }, i) => sum * stops.length + places[i](), 0);
    const { spec, ...frame } = written(screens[position]);
    state = { spec, frame: { ...frame, count: ++count } };
    changed?.();
  }

  move();
  render({ model: { get: (name) => state[name], on: (_, update) => (changed = update), send() {} }, el: element(panel, "div") });
  still.remove();
}

const dark = matchMedia("screen and (prefers-color-scheme: dark)");
const followTheme = () => (document.body.dataset.jpThemeLight = !dark.matches);
dark.addEventListener("change", followTheme);
followTheme();
document.querySelectorAll("[data-screens]").forEach(bringToLife);
