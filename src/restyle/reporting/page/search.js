// Finding whole words, and phrases in quotes, in tokenised text.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const escaped = (text) => [...text].map((each) => `\\u{${each.codePointAt(0).toString(16)}}`).join("");

// The tokeniser may have put a space wherever a piece ends, as in "did n't" and "gon na".
function patternFor(term) {
  const pieces = term.match(/[\p{L}\p{N}]+?(?=n't)|can(?=not)|[gw][oa]n(?=na)|got(?=ta)|[gl][ie]m(?=me)|[\p{L}\p{N}]+|\S/gu);
  const hasEdge = (character) => isWord(character) && !UNSPACED.test(character);
  const before = hasEdge([...term].at(0)) ? "(?<![\\p{L}\\p{N}])" : "";
  const after = hasEdge([...term].at(-1)) ? "(?![\\p{L}\\p{N}])" : "";
  return new RegExp(before + pieces.map(escaped).join(" ?") + after, "gu");
}

function searchFor(query) {
  const terms = [...folded(query).matchAll(/["“”]([^"“”]*)["“”]?|\S+/g)].map(([whole, phrase]) => (phrase ?? whole).trim());
  const patterns = terms.filter(Boolean).map(patternFor);
  // Many systems write the same, so each text is searched once.
  const found = new Map();
  return {
    matches(text) {
      if (!found.has(text)) found.set(text, patterns.every((pattern) => folded(text).search(pattern) >= 0));
      return found.get(text);
    },
    // For each token, whether it is part of a term.
    hits(tokens) {
      const plain = tokens.map(folded);
      const spans = patterns.flatMap((pattern) => [...plain.join(" ").matchAll(pattern)]);
      let end = -1;
      return plain.map((token) => {
        const start = end + 1;
        end = start + token.length;
        return spans.some((span) => span.index < end && start < span.index + span[0].length);
      });
    },
  };
}
