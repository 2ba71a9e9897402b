// "Copy as Markdown". A panel's HTML comes with its buttons, and nothing is done here until one is pressed.
// A card in an exported page carries its Markdown. Tables are written here as `render/markdown.py` writes them.
const COPY = "Copy as Markdown";

const escaped = (words) => words.replace(/\s+/g, " ").trim().replace(/[\\`*_[\]<>|~^$]|&(?=#?\w+;)/g, "\\$&");
const paragraph = (words) => escaped(words).replace(/^(\d+(?=[.)](?: |$))|(?=[-+#=]))/, "$1\\");

function markdownTable(rows) {
  const [head, ...body] = rows.map((row) => row.map(escaped));
  return [head, head.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

// Markdown has one row of headings and no cell that spans others, though pandas writes both.
function cellsOf(table) {
  const grid = [...table.rows].map(() => []);
  for (const [i, row] of [...table.rows].entries()) {
    let column = 0;
    for (const cell of row.cells) {
      while (column in grid[i]) column++;
      for (const below of grid.slice(i, i + (cell.rowSpan || 1))) {
        for (let j = 0; j < cell.colSpan; j++) below[column + j] = cell.textContent;
      }
    }
  }
  const columns = [...Array(Math.max(...grid.map((row) => row.length))).keys()];
  const heads = grid.splice(0, table.tHead?.rows.length || 1);
  return [columns.map((j) => heads.map((row) => row[j] ?? "").join(" ")), ...grid.map((row) => columns.map((j) => row[j] ?? ""))];
}

function markdownOfTiles(holder) {
  const tiles = [...holder.querySelectorAll(".armorlab-tile")];
  const about = tiles.find((tile) => tile.dataset.about)?.dataset.about;
  const rows = tiles.map((tile) => [tile.lastElementChild.textContent, tile.firstElementChild.textContent]);
  const notes = [...holder.querySelectorAll(".mathjax_ignore > div:not([class])")].map((note) => paragraph(note.textContent));
  return [about && `**${escaped(about)}**`, markdownTable([["Stat", "Value"], ...rows]), ...notes];
}

// A button ends its card, or follows its table or the last of its tiles.
function markdownFor(button) {
  const before = button.previousElementSibling;
  if (button.parentElement.dataset.markdown) return button.parentElement.dataset.markdown;
  const table = before.matches("table") ? before : before.querySelector("table");
  const blocks = table
    ? [markdownTable(cellsOf(table)), table.dataset.more]
    : markdownOfTiles(button.closest(".armorlab-results > *") ?? button.parentElement);
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

// A page over plain http has no `navigator.clipboard`, and a framed one may be refused it.
async function toClipboard(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
    box.style.cssText = "position:fixed;top:0;opacity:0";
    document.body.append(box);
    box.focus({ preventScroll: true });
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    button.focus({ preventScroll: true });
    return isCopied;
  }
}

async function copyOnPress({ target: button }) {
  if (!button.matches?.("button.armorlab-copy")) return;
  const say = (words) => button.setAttribute("aria-label", words); // the style sheet shows it
  say((await toClipboard(markdownFor(button), button)) ? "Copied" : "This browser does not allow copying");
  setTimeout(say, 2000, COPY);
}

function copyButton() {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "armorlab-copy" });
  button.setAttribute("aria-label", COPY);
  return button;
}

if (!window.armorlabCopies) {
  window.armorlabCopies = true; // every panel brings this script
  window.addEventListener("click", copyOnPress, true);
  for (const card of document.querySelectorAll("main.armorlab-page [data-markdown]")) card.append(copyButton());
  for (const table of document.querySelectorAll("main.armorlab-page table:not([data-markdown] *, .armorlab-panel *)")) {
    if (table.rows.length) (table.closest(".armorlab-table, .armorlab-scrolls") ?? table).after(copyButton());
  }
}
