// What a search asks for. A document must have every term, in any of its forms. Quotes make words one term.

import { study } from "topoi/page_state.js";
import { formsOf, LETTER } from "topoi/vocabulary.js";

const MOST_TERMS = 12;
const MOST_FORMS = 20;
const IS_LETTER = new RegExp(`^${LETTER}$`, "u");

/** For each term, the phrases that count as it. One that ends in * matches any ending. */
export function termsOf(query = "") {
  const terms = [...query.matchAll(/["“”„]([^"“”]*)["“”]?|[^\s"“”]+/g)].map(([word, quoted]) => quoted ?? word);
  const worded = terms.map((term) => term.trim()).filter((term) => /[^*\s]/.test(term));
  return worded.slice(0, MOST_TERMS).map(phrasesOf);
}

export function phrasesOf(term) {
  const words = term.toLowerCase().split(/\s+/);
  const last = words.pop();
  const phrases = [last, ...inflections(last)].slice(0, MOST_FORMS).map((form) => [...words, form].join(" "));
  const composed = phrases.flatMap((phrase) => [phrase.normalize("NFC"), phrase.normalize("NFD")]);
  return [...new Set(composed.flatMap((phrase) => [phrase.replaceAll("’", "'"), phrase.replaceAll("'", "’")]))];
}

function inflections(word) {
  // English stems would also join "government" to "govern". Elsewhere only they know the plurals.
  if (study.data.vocabulary.language !== "en") return formsOf(word);
  if (!/^[a-z-]{3,}$/.test(word) || word === "news" || word === "new") return [];
  if (/[^aeiou]ies$/.test(word)) return [`${word.slice(0, -3)}y`, word.slice(0, -1)];
  if (/(s|x|z|ch|sh|o)es$/.test(word)) return [word.slice(0, -2), word.slice(0, -1)].filter(isLongEnough);
  if (/(ss|us|is|x|z|ch|sh)$/.test(word)) return [`${word}es`];
  if (word.endsWith("s")) return [word.slice(0, -1)].filter(isLongEnough);
  if (/[^aeiou]y$/.test(word)) return [`${word.slice(0, -1)}ies`];
  return word.endsWith("o") ? [`${word}s`, `${word}es`] : [`${word}s`];
}

const isLongEnough = (word) => word.length >= 3;

export function patternOf(phrases, { edges = true, flags = "" } = {}) {
  const alternatives = phrases.map((phrase) => {
    const isOpen = phrase.endsWith("*");
    const stem = phrase.replace(/\*+$/, "");
    const words = stem.split(" ").map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    const body = words.join("[^\\p{L}\\p{N}]+");
    if (!edges) return body;
    const before = IS_LETTER.test([...stem][0]) ? `(?<!${LETTER})` : "";
    const after = IS_LETTER.test([...stem].at(-1)) ? `(?!${LETTER})` : "";
    return before + body + (isOpen ? `${LETTER}*` : after);
  });
  return new RegExp(alternatives.join("|"), `iu${flags}`);
}

/** Where a query matches a text, as { start, stop }. */
export function hitsIn(text, query) {
  const phrases = termsOf(query).flat();
  if (!phrases.length) return [];
  const matches = [...text.matchAll(patternOf(phrases, { flags: "g" }))];
  return matches.map((match) => ({ start: match.index, stop: match.index + match[0].length }));
}
