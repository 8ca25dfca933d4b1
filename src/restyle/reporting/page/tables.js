// Sorting, copying and saving tables.

function figureIn(cell) {
  return parseFloat(cell.textContent.replaceAll(",", "").replace("−", "-"));
}

// A cell without a figure goes last in either direction.
function comparing(column, isNumeric, sign) {
  return (firstRow, secondRow) => {
    const cells = [firstRow.cells[column], secondRow.cells[column]];
    if (!isNumeric) return sign * cells[0].textContent.localeCompare(cells[1].textContent, "en", { numeric: true });
    const [first, second] = cells.map(figureIn);
    return Number.isNaN(first) - Number.isNaN(second) || sign * (first - second) || 0;
  };
}

const dataRows = (part) => [...part.querySelectorAll("tr:not(.group)")];

// Rows are sorted within each corpus and fraction, since only those compare.
function makeSortable(table) {
  const groups = [...table.tBodies].map((body) => [body, dataRows(body)]);
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) {
    // The first press puts the best first, the second turns that round, and the third undoes both.
    const orders = heading.textContent.includes("↑") ? ["descending", "ascending"] : ["ascending", "descending"];
    heading.querySelector("button").onclick = () => {
      const order = orders[orders.indexOf(heading.getAttribute("aria-sort")) + 1];
      for (const each of headings) each.removeAttribute("aria-sort");
      if (order) heading.setAttribute("aria-sort", order);
      const compare = comparing(heading.cellIndex, heading.classList.contains("number"), order === "ascending" ? 1 : -1);
      for (const [body, rows] of groups) body.append(...(order ? [...rows].sort(compare) : rows));
    };
  }
}

// The columns that are shown, in the order that the rows have now. What a group's heading or a warning says gets its column back.
function shownCells(section) {
  const table = section.querySelector("table");
  const kept = ["Data", "To", ...(table.querySelector("[data-warning]") ? ["Remarks"] : [])];
  const isShown = (heading) => !heading.matches(".extra") || section.querySelector(".all:checked");
  const headings = [...table.tHead.rows[0].cells].filter((each) => isShown(each) || kept.includes(each.dataset.text));
  const textOf = (cell) => cell.dataset.text ?? cell.textContent.replace(/\s+/g, " ");
  return dataRows(table).map((row) => headings.map(({ cellIndex }) => textOf(row.cells[cellIndex])));
}

// A spreadsheet would run a cell that starts like a formula.
const inert = (text) => (/^([=@]|[+-](?![\d.,\s±()[\]-]*$))/.test(text) ? `'${text}` : text);

function delimited(rows, separator) {
  const quoted = (text) => (text.includes('"') || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => `${row.map(inert).map(quoted).join(separator)}\n`).join("");
}

for (const section of document.querySelectorAll(".section")) {
  makeSortable(section.querySelector("table"));
  const [button, link] = [section.querySelector(".copy"), section.querySelector("a.shown")];
  button.onclick = async () => {
    await navigator.clipboard.writeText(delimited(shownCells(section), "\t"));
    button.textContent = "Copied";
  };
  button.onblur = () => void (button.textContent = "Copy");
  // Excel reads UTF-8 only after a byte order mark.
  const updateLink = () => void (link.href = `data:text/csv,${encodeURIComponent(`\ufeff${delimited(shownCells(section), ",")}`)}`);
  section.onchange = section.querySelector("thead").onclick = updateLink;
  updateLink();
}
