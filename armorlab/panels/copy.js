// "Copy as Markdown" under each table, card and group of tiles. Nothing is written until a button is pressed.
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

function markdownOf(source) {
  if (source.dataset.markdown) return source.dataset.markdown;
  if (source.tagName === "TABLE") {
    const { more } = source.dataset;
    return `${markdownTable(cellsOf(source))}\n${more ? `\n${more}\n` : ""}`;
  }
  const tiles = [...source.querySelectorAll(":scope > .armorlab-tile")];
  const about = tiles.find((tile) => tile.dataset.about)?.dataset.about;
  const rows = tiles.map((tile) => [tile.lastElementChild.textContent, tile.firstElementChild.textContent]);
  const notes = [...source.querySelectorAll(":scope > div:not([class], [role])")].map((note) => paragraph(note.textContent));
  return `${[about && `**${escaped(about)}**`, markdownTable([["Stat", "Value"], ...rows]), ...notes].filter(Boolean).join("\n\n")}\n`;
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

// Found at the click, since a button in a panel outlasts the table that it was made for.
function sourceOf({ parentElement: parent, previousElementSibling: before }) {
  if (parent.dataset.markdown || before.matches(".armorlab-tile")) return parent;
  return before.querySelector(":scope > table") ?? before;
}

function addCopyButton(place, anchor) {
  const neighbour = place === "afterend" ? anchor.nextElementSibling : anchor.lastElementChild;
  if (neighbour?.matches(".armorlab-copy")) return;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "armorlab-copy" });
  const say = (words) => button.setAttribute("aria-label", words); // the style sheet shows it
  say(COPY);
  button.onclick = async () => {
    say((await toClipboard(markdownOf(sourceOf(button)), button)) ? "Copied" : "This browser does not allow copying");
    setTimeout(say, 2000, COPY);
  };
  anchor.insertAdjacentElement(place, button);
}

function addCopyButtons(root) {
  const loose = (selector) => [...root.querySelectorAll(selector)].filter((each) => !each.closest("[data-markdown]"));
  for (const card of root.querySelectorAll("[data-markdown]")) addCopyButton("beforeend", card);
  for (const table of loose("table")) {
    if (table.rows.length) addCopyButton("afterend", table.closest(".armorlab-table") ?? table);
  }
  for (const holder of new Set(loose(".armorlab-tile").map((tile) => tile.parentElement))) {
    addCopyButton("afterend", [...holder.querySelectorAll(":scope > .armorlab-tile")].at(-1));
  }
}

document.querySelectorAll("main.armorlab-page").forEach(addCopyButtons);
