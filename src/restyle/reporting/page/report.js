"use strict";
// Text reaches the page as text nodes only, so no sentence can be taken for markup.
const PAGE = 20;
const byId = (id) => document.getElementById(id);
const comparisons = JSON.parse(byId("comparisons").textContent);
let shown = PAGE;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function row(label, text, changed = []) {
  const words = text.split(" ").flatMap((word, place) => [changed.includes(place) ? element("mark", word) : word, " "]);
  const cell = element("td", ...words);
  cell.dir = "auto";
  return element("tr", element("th", label), cell);
}

function draw() {
  const { inputs, systems } = comparisons[byId("data").selectedIndex];
  const boxes = byId("systems").querySelectorAll("input");
  const chosen = systems.filter((_, place) => boxes[place].checked);
  const wanted = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => wanted.every((word) => text.toLowerCase().includes(word));
  const lines = [...inputs.keys()].filter(
    (line) => matches(inputs[line][0]) || chosen.some(([, outputs]) => matches(outputs[line][0])),
  );
  const sentences = lines.slice(0, shown).map((line) => {
    const [input, to] = inputs[line];
    return element("tbody", row(`Input, to ${to}`, input), ...chosen.map(([name, outputs]) => row(name, ...outputs[line])));
  });
  byId("comparison").replaceChildren(...sentences);
  byId("count").textContent = `${lines.length} of ${inputs.length} sentences`;
  byId("more").hidden = lines.length <= shown;
}

function restart() {
  shown = PAGE;
  draw();
}

function chooseData() {
  const labels = comparisons[byId("data").selectedIndex].systems.map(([name], place) => {
    const box = Object.assign(element("input"), { type: "checkbox", checked: place < 12, onchange: draw });
    return element("label", box, " ", name);
  });
  byId("systems").replaceChildren(...labels);
  restart();
}

byId("data").append(...comparisons.map(({ label }) => element("option", label)));
byId("data").onchange = chooseData;
byId("search").oninput = restart;
byId("more").onclick = () => {
  shown += PAGE;
  draw();
};
if (comparisons.length) chooseData();
