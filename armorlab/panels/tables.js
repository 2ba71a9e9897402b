// A table that is too wide for its room becomes a list; the style sheet says how.
function stackWideTables(el) {
  const tables = [...el.querySelectorAll(".armorlab-table:not(details:not([open]) *)")];
  for (const table of tables) table.classList.remove("armorlab-stacked");
  const wide = tables.filter((table) => table.scrollWidth > table.clientWidth + 1);
  for (const table of wide) table.classList.add("armorlab-stacked");
}

// In an exported page, tables stand outside panels too.
for (const result of document.querySelectorAll("main.armorlab-page .result:has(.armorlab-table)")) {
  new ResizeObserver(() => requestAnimationFrame(() => stackWideTables(result))).observe(result);
}
