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
  const others = systems.filter(([system]) => system !== field("first").value);
  const second = state.second === field("first").value ? others[0]?.[0] : state.second;
  offer("second", [["", "No other system"], ...(others.length ? [[ALL, "All the others"]] : []), ...others], second ?? first[1]);
  offer("to", [["", "Either style"], ...[...new Set(inputsOf(name).to)].map((style) => [style, style])], state.to);
  const filters = Object.keys(FILTERS).filter((label) => field("second").value || !(label in COMPARISONS));
  offer("filter", filters.map((label) => [label, label]), state.filter);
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

const marked = (tokens, hits) =>
  tokens.flatMap((token, place) => [" ", hits[place] ? element("mark", {}, token) : token]).slice(1);

const searched = (text, search) => marked(wordsOf(text), search.hits(wordsOf(text)));

// The style sheet draws the deleted words. They are no part of the text, so a copy has the rewrite alone.
function changesView(output, search) {
  const hits = search.hits(output.words);
  return output.parts.flatMap(([kind, own]) =>
    kind === "del"
      ? [element("span", { className: "deleted" }, element(kind, { title: own.join(" ") }))]
      : [element(kind, {}, ...marked(own, hits.splice(0, own.length))), " "],
  );
}

function outputView(label, output, search) {
  const words = changesView(output, search);
  const failures = failuresOf(output).join(", ");
  const verdict = output.passed ? [`judged right in style${failures && ", but "}`] : [];
  if (failures) verdict.push(element("span", { className: "failed" }, failures));
  const scores = index.metrics
    .filter(([metric]) => metric in output.scores)
    .flatMap(([metric, name, title]) => [" · ", element("span", { title }, `${name}\u00a0${output.scores[metric]}`)]);
  const about = [element("b", {}, label), ": ", ...verdict];
  return element("div", {}, element("p", { dir: "auto" }, ...words), element("p", { className: "note" }, ...about, ...scores));
}

function sentenceView(inputs, line, systems, search) {
  const given = [element("p", { dir: "auto" }, element("b", {}, `To ${inputs.to[line]}: `), ...searched(inputs.sources[line], search))];
  const human = inputs.human ? ["Human rewrite: ", ...searched(inputs.human[line], search)] : [];
  if (human.length) given.push(element("p", { className: "note", dir: "auto" }, ...human));
  const sides = systems.map(({ label, outputs }) => outputView(label, outputs[line], search));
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
  const [inputs, systems, search] = [inputsOf(state.data), chosenSystems(state), searchFor(state.search)];
  const inDirection = [...inputs.sources.keys()].filter((line) => !state.to || inputs.to[line] === state.to);
  const [system, kind, word] = JSON.parse(state.word || "[]");
  const lines = inDirection.filter((line) => {
    const [output, ...others] = systems.map(({ outputs }) => outputs[line]);
    const texts = [inputs.sources[line], inputs.human?.[line] ?? "", output.text, ...others.map((other) => other.text)];
    const hasTheWord = !word || outputsOf(state.data, system)[line][kind].has(word);
    return hasTheWord && FILTERS[state.filter](output, others) && (!state.search || texts.some(search.matches));
  });
  if (state.order) {
    const [sign, metric] = state.order.split(" ");
    const score = (line) => systems[0].outputs[line].scores[metric];
    lines.sort((first, second) => sign * (score(first) - score(second)));
  }
  const shown = pages * Math.max(Math.ceil(PAGE / systems.length), 2);
  byId("habits").replaceChildren(...systems.slice(0, 2).map((each) => habitView(each, inDirection)));
  byId("sentences").replaceChildren(...lines.slice(0, shown).map((line) => sentenceView(inputs, line, systems, search)));
  const [count, total] = [lines, inputs.sources].map((each) => each.length.toLocaleString("en"));
  const hint = state.search && !lines.length ? ". The search finds only whole words." : "";
  byId("count").textContent = `${count} of ${total} sentences${word ? `, with “${word}” ${kind}` : ""}${hint}`;
  byId("more").hidden = lines.length <= shown;
  rememberPlace();
}

function restart() {
  pages = 1;
  draw();
}

if (index.targets.length) {
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    const { data, filter, search, ...rest } = currentState();
    if (target.name === "data") setControls({ data, filter, search });
    if (["first", "second", "to"].includes(target.name)) field("word").value = "";
    if (["first", "second"].includes(target.name)) setControls({ ...rest, data, filter, search, word: "" });
    restart();
  };
  byId("more").onclick = () => {
    pages += 1;
    draw();
  };
} else {
  form.hidden = true;
}
