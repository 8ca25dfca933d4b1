// The test sentences and each system's outputs: reading them, and telling which to show.

const blocks = new Map();

function remembered(name, read) {
  if (!blocks.has(name)) blocks.set(name, read(JSON.parse(document.getElementById(`block ${name}`).textContent)));
  return blocks.get(name);
}

const wordsOf = (text) => text.split(" ").filter(Boolean);
const isWord = (token) => /[\p{L}\p{N}]/u.test(token);
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[\u2018\u2019]/g, "'");
const inputsOf = (target) => remembered(`inputs of ${target}`, (block) => block);

// Stretches of words, each of which is kept, deleted or inserted.
function partsOf(source, changes) {
  const parts = [];
  let place = 0;
  for (const [start, end, written] of changes) {
    parts.push(["span", source.slice(place, start)], ["del", source.slice(start, end)], ["ins", wordsOf(written)]);
    place = end;
  }
  return [...parts, ["span", source.slice(place)]].filter(([, words]) => words.length);
}

function onlyIn(first, second) {
  const others = new Set(second.map(folded));
  return new Set(first.filter(isWord).map(folded).filter((word) => !others.has(word)));
}

function outputsOf(target, system) {
  return remembered(system, ({ changes, passed, scores }) =>
    inputsOf(target).sources.map((text, line) => {
      const source = wordsOf(text);
      const parts = partsOf(source, changes[line]);
      const words = parts.flatMap(([kind, own]) => (kind === "del" ? [] : own));
      return {
        source,
        parts,
        words,
        text: words.join(" "),
        passed: passed[line] === 1,
        scores: Object.fromEntries(Object.entries(scores).map(([name, values]) => [name, values[line]])),
        inserted: onlyIn(words, source),
        deleted: onlyIn(source, words),
      };
    }),
  );
}

// The words that most outputs have inserted or deleted, each with its number of outputs.
function commonest(outputs, kind, count) {
  const counts = new Map();
  for (const word of outputs.flatMap((output) => [...output[kind]])) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((first, second) => second[1] - first[1]).slice(0, count);
}

// Each test that an output can fail: the name of its filter, what is said of such an output, and the test.
const FAILURES = [
  ["outputs in the wrong style", "judged wrong in style", (output) => !output.passed],
  ["unchanged outputs", "unchanged", (output) => output.text === output.source.join(" ")],
  [
    "outputs that lost over half of their words",
    "lost over half of its words",
    (output) => output.deleted.size > new Set(output.source.filter(isWord)).size / 2,
  ],
  ["outputs that were cut by a third", "cut by a third", (output) => output.words.length <= (2 / 3) * output.source.length],
  [
    "outputs with a word twice in a row",
    "has a word twice in a row",
    (output) => output.words.some((word, place) => isWord(word) && word === output.words[place + 1]),
  ],
  ["outputs with an unknown word", "has an unknown word", (output) => output.words.includes("<unk>")],
];

const failuresOf = (output) => FAILURES.filter(([, , fails]) => fails(output)).map(([, said]) => said);

// Each takes the system's output, and those of the systems beside it.
const COMPARISONS = {
  "right style, where the other fails": (output, others) => output.passed && others.some((other) => !other.passed),
  "wrong style, where the other passes": (output, others) => !output.passed && others.some((other) => other.passed),
  "outputs that differ from the other's": (output, others) => others.some((other) => other.text !== output.text),
};

const FILTERS = {
  "every output": () => true,
  "outputs that failed in any way": (output) => failuresOf(output).length > 0,
  ...Object.fromEntries(FAILURES.map(([name, , fails]) => [name, fails])),
  "outputs that only add words": (output) => output.inserted.size > 0 && output.deleted.size === 0,
  ...COMPARISONS,
};
