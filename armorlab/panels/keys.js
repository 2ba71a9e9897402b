// Keeps keys that are pressed in a panel from JupyterLab, where `m` turns the cell into text and `x` cuts it.
// The listeners are on the window, so that they hear a key before any control or JupyterLab does.
const panelOf = (element) => element?.closest?.(".armorlab-panel");

function guardKey(event) {
  const panel = panelOf(event.target);
  if (!panel) return;
  const command = event.ctrlKey || event.metaKey;
  const runs = event.key === "Enter" && (event.shiftKey || command);
  const saves = event.keyCode === 83 && command; // S by its code, as JupyterLab reads it in any alphabet
  event.target.setAttribute("data-lm-suppress-shortcuts", "true"); // it counts only on the focused element
  if (!runs && !saves) return;

  // Boxes for text swallow every key, so these two are pressed anew outside the panel.
  if (runs) event.target.blur(); // what was typed takes effect first
  const outside = (runs && panel.closest(".jp-Cell")) || document.body;
  if (runs) outside.focus({ preventScroll: true });
  event.stopPropagation();
  if (!outside.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
}

// The keys follow the last click. Left alone, a click on a slider or a chart would leave the focus on the cell, and a
// click on the cell's margin would leave it in the panel.
function moveFocus(event) {
  const [clicked, focused] = [panelOf(event.target), panelOf(document.activeElement)];
  if (clicked === focused) return;
  if (clicked) clicked.tabIndex = -1;
  (clicked ?? event.target.closest?.(".jp-Cell"))?.focus({ preventScroll: true });
}

// ipywidgets lets a figure be typed beside a slider over a list, but never reads it, so it would be untrue.
function refuseTyping(event) {
  if (event.target.closest?.(".armorlab-steps")) event.preventDefault();
}

if (!window.armorlabGuardsKeys) {
  window.armorlabGuardsKeys = true; // every panel brings this script
  window.addEventListener("keydown", guardKey, true);
  window.addEventListener("pointerdown", moveFocus, true);
  window.addEventListener("beforeinput", refuseTyping, true);
}
