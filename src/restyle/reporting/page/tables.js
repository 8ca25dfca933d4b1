// Sorting tables, and saving figures.

function figureIn(cell) {
  return parseFloat(cell.textContent.replaceAll(",", ""));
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

for (const table of document.querySelectorAll("table.sortable")) {
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) {
    // The first press puts the best first, the second turns that round, and the third undoes both.
    const orders = heading.textContent.includes("↑") ? ["descending", "ascending"] : ["ascending", "descending"];
    heading.querySelector("button").onclick = () => {
      const order = orders[orders.indexOf(heading.getAttribute("aria-sort")) + 1];
      for (const each of headings) each.removeAttribute("aria-sort");
      const sorted = [...rows];
      if (order) {
        heading.setAttribute("aria-sort", order);
        sorted.sort(comparing(heading.cellIndex, heading.classList.contains("number"), order === "ascending" ? 1 : -1));
      }
      table.tBodies[0].replaceChildren(...sorted);
    };
  }
}

function asPng(image) {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [2 * image.naturalWidth, 2 * image.naturalHeight];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

// The page holds each picture once, so its link gets the address only when it is used.
for (const link of document.querySelectorAll("a[data-shown]")) {
  const image = link.closest("figure").querySelector("img");
  link.onclick = () => void (link.href = image.src);
  if (link.download.endsWith(".svg")) {
    const other = Object.assign(link.cloneNode(), { textContent: "PNG", download: link.download.replace(/svg$/, "png") });
    other.onclick = () => void (other.href = asPng(image));
    link.after(" ", other);
  }
}
