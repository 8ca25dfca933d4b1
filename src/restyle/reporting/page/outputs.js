// Showing outputs side by side. Text reaches the page as text nodes only, so none can be taken for markup.

// Outputs on a page.
const PAGE = 40;
const HABITS = 6;
const ALL = "*";
const byId = (id) => document.getElementById(id);
const index = remembered("index", (block) => block);
const form = byId("controls");
const field = (name) => form.elements.namedItem(name);
let pages = 1;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function offer(name, options, wanted) {
  field(name).replaceChildren(...options.map(([value, label]) => new Option(label, value, false, value === wanted)));
}

const chosenTarget = () => index.targets.find((target) => target.name === field("data").value);

function setControls(state) {
  offer("data", index.targets.map(({ name, label }) => [name, label]), state.data);
  const { name, systems, first } = chosenTarget();
  offer("first", systems, state.first ?? first[0]);
  offer("second", [["", "No other system"], [ALL, "All the others"], ...systems], state.second ?? first[1]);
  offer("to", [["", "Either style"], ...[...new Set(inputsOf(name).to)].map((style) => [style, style])], state.to);
  offer("filter", Object.keys(FILTERS).map((label) => [label, label]), state.filter);
  const scored = outputsOf(name, field("first").value)[0].scores;
  const orders = index.metrics.filter(([metric]) => metric in scored).flatMap(([metric, label]) => [
    [`1 ${metric}`, `Lowest ${label} first`],
    [`-1 ${metric}`, `Highest ${label} first`],
  ]);
  offer("order", [["", "As in the test set"], ...orders], state.order);
  field("search").value = state.search ?? "";
  field("word").value = state.word ?? "";
}

const currentState = () => Object.fromEntries(new FormData(form));

function outputView(label, output) {
  const words = output.parts.flatMap(([kind, own]) => [element(kind, {}, own.join(" ")), " "]);
  const verdict = output.passed ? "judged right in style" : "judged wrong in style";
  const scores = index.metrics
    .filter(([metric]) => metric in output.scores)
    .flatMap(([metric, name, title]) => [" · ", element("span", { title }, `${name}\u00a0${output.scores[metric]}`)]);
  const about = [element("b", {}, label), ": ", element("span", { className: output.passed ? "" : "failed" }, verdict)];
  return element("div", {}, element("p", { dir: "auto" }, ...words), element("p", { className: "note" }, ...about, ...scores));
}

function sentenceView(inputs, line, systems) {
  const given = [element("p", { dir: "auto" }, element("b", {}, `To ${inputs.to[line]}: `), inputs.sources[line])];
  if (inputs.human) given.push(element("p", { className: "note", dir: "auto" }, `Human rewrite: ${inputs.human[line]}`));
  const sides = systems.map(({ label, outputs }) => outputView(label, outputs[line]));
  return element("li", {}, element("div", { className: "input" }, ...given), element("div", { className: "sides" }, ...sides));
}

function habitView({ name, label, outputs }, lines) {
  const rows = Object.entries({ inserted: "Inserts most: ", deleted: "Deletes most: " }).map(([kind, heading]) => {
    const buttons = commonest(lines.map((line) => outputs[line]), kind, HABITS).map(([word, count]) => {
      const value = JSON.stringify([name, kind, word]);
      const pressed = field("word").value === value;
      const text = `${word} ${Math.round((100 * count) / lines.length)}%`;
      const button = element("button", { type: "button", value, ariaPressed: pressed, title: "Show only these" }, text);
      button.onclick = () => {
        field("word").value = pressed ? "" : value;
        restart();
        [...byId("habits").querySelectorAll("button")].find((each) => each.value === value)?.focus();
      };
      return button;
    });
    return element("p", {}, heading, ...(buttons.length ? buttons : ["nothing"]));
  });
  return element("div", {}, element("b", {}, label), ...rows);
}

function chosenSystems(state) {
  const target = chosenTarget();
  const others = target.systems.filter(([name]) => name !== state.first && [name, ALL].includes(state.second));
  return [target.systems.find(([name]) => name === state.first), ...others].map(([name, label]) => ({
    name,
    label,
    outputs: outputsOf(target.name, name),
  }));
}

function draw() {
  const state = currentState();
  const [inputs, systems, matches] = [inputsOf(state.data), chosenSystems(state), searchFor(state.search)];
  const inDirection = [...inputs.sources.keys()].filter((line) => !state.to || inputs.to[line] === state.to);
  const [system, kind, word] = JSON.parse(state.word || "[]");
  const lines = inDirection.filter((line) => {
    const [output, ...others] = systems.map(({ outputs }) => outputs[line]);
    const texts = [inputs.sources[line], inputs.human?.[line] ?? "", output.text, ...others.map((other) => other.text)];
    const hasTheWord = !word || outputsOf(state.data, system)[line][kind].has(word);
    return hasTheWord && FILTERS[state.filter](output, others) && (!state.search || texts.some(matches));
  });
  if (state.order) {
    const [sign, metric] = state.order.split(" ");
    const score = (line) => systems[0].outputs[line].scores[metric];
    lines.sort((first, second) => sign * (score(first) - score(second)));
  }
  const shown = pages * Math.max(Math.ceil(PAGE / systems.length), 2);
  byId("habits").replaceChildren(...systems.slice(0, 2).map((each) => habitView(each, inDirection)));
  byId("sentences").replaceChildren(...lines.slice(0, shown).map((line) => sentenceView(inputs, line, systems)));
  byId("count").textContent = `${lines.length} of ${inputs.sources.length} sentences${word ? `, with “${word}” ${kind}` : ""}`;
  byId("more").hidden = lines.length <= shown;
  history.replaceState(state, "");
}

function restart() {
  pages = 1;
  draw();
}

// Each entry of the browser's history holds the controls' values, so Back brings them and their results back together.
function restore() {
  setControls(history.state ?? currentState());
  restart();
}

if (index.targets.length) {
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const { data, filter, search, ...rest } = currentState();
    if (target.name === "data") setControls({ data, filter, search });
    if (["first", "second", "to"].includes(target.name)) field("word").value = "";
    if (target.name === "first") setControls({ ...rest, data, filter, search, word: "" });
    restart();
  };
  byId("more").onclick = () => {
    pages += 1;
    draw();
  };
  addEventListener("popstate", restore);
  addEventListener("pageshow", restore);
} else {
  form.hidden = true;
}
