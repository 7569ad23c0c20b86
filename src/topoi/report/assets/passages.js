// Showing a document's text: its words tinted by topic, and what was searched for marked.

import { to } from "topoi/address.js";
import { joined, link, make, note } from "topoi/dom.js";
import { facets } from "topoi/filtering.js";
import { percent } from "topoi/numbers.js";
import { shareOf, study } from "topoi/page_state.js";
import { hitsIn } from "topoi/query.js";
import { tinted, title } from "topoi/topic_labels.js";
import { topicFinder, topicsOf, wordsIn } from "topoi/vocabulary.js";

const EXCERPT = 420; // Characters.
const LEAD = 90; // Before the first word that matters.
const MOST_SCANNED = 4000; // For the best excerpt.
const MOST_TINTED = 100_000;
const N_FIELDS = 3;
const LONGEST_FIELD = 60;

/** The words of a `topic` stand out. With a query, only its matches do. */
export function marked(text, row, { topic = null, query = "", tinting = true } = {}) {
  const hits = hitsIn(text, query);
  const topicOf = topicFinder(row);
  const words = tinting ? wordsIn(text.slice(0, MOST_TINTED)) : [];
  const spans = [...hits, ...apartFrom(hits, words)].sort((a, b) => a.start - b.start);
  const pieces = [];
  let done = 0;
  for (const { start, stop, column } of spans) {
    const own = column === undefined ? undefined : topicOf(column);
    if (own === null) continue;
    const piece = text.slice(start, stop);
    pieces.push(text.slice(done, start));
    pieces.push(own === undefined ? make("mark", { className: "hit" }, piece) : ofTopic(piece, own, own === topic));
    done = stop;
  }
  return [...pieces, text.slice(done)];
}

/** A document in a list. `settings` are the list's, and go with the reader. */
export function card(row, { text, fields }, settings, topic) {
  const { catalogue } = study;
  const own = topic ?? catalogue.topic[row];
  const about =
    own < 0
      ? "no topic"
      : `${percent(shareOf(row, own))} ${topic === null ? study.data.topics[own].name : "this topic"}`;
  const novelty = (settings.novelty || settings.sort === "novelty") && catalogue.novelty[row] / 1000;
  const facts = [about, novelty > 0 && `novelty ${novelty.toFixed(2)}`, fewFields(fields, settings.q)];
  const query = settings.within === "columns" ? "" : settings.q;
  const excerpt = marked(excerptOf(text, own, query), row, { topic: own, query, tinting: !query });
  return make(
    "article",
    {},
    make(
      "h3",
      { dir: "auto" },
      link(to("document", { ...settings, y: null, id: catalogue.ids[row] }), catalogue.ids[row]),
    ),
    note(joined(facts, " · ")),
    text.trim() ? make("p", { className: "text", dir: "auto" }, excerpt) : note("It has no text."),
  );
}

export async function cards(rows, settings, topic = null) {
  const records = await study.texts.read(rows);
  return rows.map((row, i) => card(row, records[i], settings, topic));
}

function fewFields(values, query) {
  const filtered = facets().map(({ column }) => column);
  const importance = ([name, value]) => 2 * (hitsIn(value, query).length > 0) + filtered.includes(name);
  const pairs = study.catalogue.fields.map((name, i) => [name, values[i]]).filter(([, value]) => value);
  const shown = pairs.sort((a, b) => importance(b) - importance(a)).slice(0, N_FIELDS);
  return shown.map(([name, value]) => `${name}: ${cut(value, 0, LONGEST_FIELD)}`);
}

function ofTopic(text, topic, isOwn) {
  const mark = make("mark", { title: title(topic), className: isOwn ? "own" : "" }, text);
  mark.dataset.topic = topic;
  return tinted(mark, topic);
}

function apartFrom(hits, words) {
  let next = 0;
  return words.filter(({ start, stop }) => {
    while (hits[next]?.stop <= start) next++;
    return !(hits[next]?.start < stop);
  });
}

/** The stretch with the most different matches or, without any, the most of the topic's words. */
function excerptOf(whole, topic, query) {
  const text = whole.replace(/\s+/g, " ").trim();
  if (text.length <= EXCERPT) return text;
  const hits = hitsIn(text, query).slice(0, 200);
  const weightOf = ({ column }) =>
    topicsOf(column).find(([other]) => other === topic)?.[1] / Math.log(column + 20) || 0;
  const spans = hits.length ? hits : wordsIn(text.slice(0, MOST_SCANNED));
  let best = { start: 0, score: 0 };
  spans.forEach(({ start }, first) => {
    const weights = new Map();
    for (let i = first; spans[i]?.stop <= start + EXCERPT - LEAD; i++) {
      weights.set(text.slice(spans[i].start, spans[i].stop).toLowerCase(), hits.length ? 1 : weightOf(spans[i]));
    }
    const score = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
    if (score > best.score) best = { start, score };
  });
  const start = Math.min(best.start - LEAD, text.length - EXCERPT);
  return cut(text, start < LEAD / 2 ? 0 : start, EXCERPT);
}

/** Cuts fall between words, where there are spaces. */
export function cut(text, start, length) {
  const stop = start + length;
  let piece = text.slice(start, stop);
  if (start > 0) piece = `…${piece.replace(/^\S{0,20}\s/, "")}`;
  if (stop < text.length) piece = `${piece.replace(/\s\S{0,20}$/, "")}…`;
  return piece.toWellFormed();
}
