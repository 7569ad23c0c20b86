// The model's words, and where they stand in a text.

import { largestOf, remembered, study } from "topoi/page_state.js";

// These scripts have no spaces, or join endings to words, so each character stands alone. So it is in search_index.py.
const UNSPACED = "[\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af]";
export const LETTER = `(?:(?!${UNSPACED})[\\p{L}\\p{N}\\p{M}])`;
const TOKEN = new RegExp(`${LETTER}+[+#]*|${UNSPACED}|\\p{Extended_Pictographic}`, "gu");
const IS_PLAIN = /^[a-z]*$/;

const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");

const formsByWord = remembered(() => {
  const lines = folded(study.data.vocabulary.forms).split("\n");
  return new Map(lines.map((line) => line.split(" ")).flatMap((forms) => forms.map((form) => [form, forms])));
});

const columnsByKey = remembered(() => {
  const entries = study.data.vocabulary.words.map((word, column) => [keyOf(word), column]);
  return new Map(entries.reverse()); // The commoner word wins.
});

/** For the first token of each word that has several, the most that it has. */
const reachByKey = remembered(() => {
  const reach = new Map();
  for (const word of [...columnsByKey().keys(), ...formsByWord().keys()]) {
    const tokens = IS_PLAIN.test(word) ? [] : (word.match(TOKEN) ?? []);
    if (tokens.length > 1) reach.set(keyOf(tokens[0]), Math.max(tokens.length, reach.get(keyOf(tokens[0])) ?? 0));
  }
  return reach;
});

/** The forms that the corpus has of a word. */
export const formsOf = (word) => formsByWord().get(folded(word)) ?? [];

function keyOf(text) {
  const forms = formsByWord();
  if (IS_PLAIN.test(text)) return forms.get(text)?.[0] ?? text;
  const words = folded(text).split(/\s+/);
  return words.map((word) => forms.get(word)?.[0] ?? word).join(" ");
}

export const columnOf = (word) => columnsByKey().get(keyOf(word));

/** p(z | w), as pairs. */
export const topicsOf = (column) => largestOf(study.data.vocabulary.topics, column);

/** Each of the model's words in a text, as { start, stop, column }. The longest wins. */
export function wordsIn(text) {
  const tokens = [...text.matchAll(TOKEN)];
  const found = [];
  for (let first = 0; first < tokens.length; first++) {
    const start = tokens[first].index;
    const reach = reachByKey().get(keyOf(tokens[first][0])) ?? 1;
    for (let last = Math.min(first + reach, tokens.length) - 1; last >= first; last--) {
      const stop = tokens[last].index + tokens[last][0].length;
      const column = columnOf(text.slice(start, stop));
      if (column === undefined) continue;
      found.push({ start, stop, column });
      first = last;
      break;
    }
  }
  return found;
}

/** A function from a word to the topic likeliest to have written it in this row, or null for the background. */
export function topicFinder(row) {
  const { catalogue, data } = study;
  const shares = new Map(largestOf(catalogue.shares, row));
  const background = (catalogue.background[row] ?? 0) / 1000;
  return (column) => {
    let best = null;
    let most = background * (data.vocabulary.background[column] ?? 0);
    for (const [topic, probability] of topicsOf(column)) {
      const weight = ((1 - background) * (shares.get(topic) ?? 0) * probability) / data.topics[topic].share;
      if (weight > most) [best, most] = [topic, weight];
    }
    return best;
  };
}
