// The rows that the settings of an address ask for, in order. The report and the workbench both filter here.

import { remembered, shareOf, study, topicIn } from "topoi/page_state.js";
import { phrasesOf, termsOf } from "topoi/query.js";

export const IN_TRIANGLE = 0.5; // The share that three topics must have of a document for it to be between them.
export const SOME = 0.1; // The share from which a document is partly about a topic.
const NEAR = 0.05;
const ROWS = 2 ** 21; // More than a catalogue has.
const MOST_SEARCHES_KEPT = 40;

export const settingOf = (facet) => `in.${facet.column}`;
export const facets = () => [study.catalogue.period, ...study.catalogue.groups].filter(Boolean);

export async function find(settings) {
  const tests = testsOf(settings);
  const terms = termsOf(settings.q);
  const place = settings.within === "columns" ? "fields" : "text";
  const masks = await Promise.all(terms.map((phrases) => maskOf(phrases, place)));
  tests.unshift(...masks.map((mask) => (row) => mask[row]));
  const rows = [];
  for (let row = 0; row < study.catalogue.ids.length; row++) {
    if (tests.every((test) => test(row))) rows.push(row);
  }
  // Of several words, the documents that have them as a phrase come first.
  const isLoose = terms.length > 1 && !/["“”]/.test(settings.q) && !settings.sort;
  const asPhrase = isLoose ? await maskOf(phrasesOf(settings.q.trim()), place) : null;
  const key = keyOf(settings);
  const found = sorted(rows, asPhrase ? (row) => key(row) - asPhrase[row] * ROWS : key);
  return { rows: found, nAsPhrase: asPhrase && rows.filter((row) => asPhrase[row]).length };
}

/** The shares of three topics among themselves, or null if the row is mostly about others. */
export function placeAmong(row, corners) {
  const shares = corners.map((topic) => shareOf(row, topic));
  const sum = shares[0] + shares[1] + shares[2];
  return sum >= IN_TRIANGLE ? shares.map((share) => share / sum) : null;
}

export function cornersIn(text = "") {
  const corners = text.split(",").map((topic) => topicIn(topic));
  return corners.length === 3 && !corners.includes(null) ? corners : null;
}

function testsOf(settings) {
  const { catalogue } = study;
  const topic = topicIn(settings.topic);
  const also = topicIn(settings.also);
  const corners = cornersIn(settings.among);
  const tests = [];
  if (settings.topic === "none") tests.push((row) => catalogue.topic[row] < 0);
  if (topic !== null && settings.how === "partly") tests.push((row) => shareOf(row, topic) >= SOME);
  if (topic !== null && settings.how !== "partly") tests.push((row) => catalogue.topic[row] === topic);
  if (also !== null) tests.push((row) => shareOf(row, also) >= SOME);
  if (settings.novelty) tests.push((row) => catalogue.novelty[row] >= 1000 * Number(settings.novelty));
  if (settings.coded) tests.push(Set.prototype.has.bind(new Set(catalogue.coded)));
  for (const facet of facets().filter((facet) => settingOf(facet) in settings)) {
    const code = facet.labels.indexOf(settings[settingOf(facet)]);
    tests.push((row) => code >= 0 && facet.codes[row] === code);
  }
  if (corners) {
    const point = settings.near?.split(",").map(Number) ?? [];
    const isNear = (place) => place && point.every((share, i) => Math.abs(share - place[i]) <= NEAR);
    tests.push((row) => isNear(placeAmong(row, corners)));
  }
  return tests;
}

const searches = remembered(() => new Map());

async function maskOf(phrases, place) {
  const kept = searches();
  const key = JSON.stringify([phrases, place]);
  if (!kept.has(key)) {
    const mask = new Uint8Array(study.catalogue.ids.length);
    for (const row of await study.texts.search(phrases, place)) mask[row] = 1;
    if (kept.size >= MOST_SEARCHES_KEPT) kept.clear();
    kept.set(key, mask);
  }
  return kept.get(key);
}

/** A whole number for each row. The least comes first. */
function keyOf(settings) {
  const { catalogue } = study;
  const topic = topicIn(settings.topic);
  const share = (row) => shareOf(row, topic ?? catalogue.topic[row]);
  const time = (row) => catalogue.order_in_time[row] ?? 0;
  // A few words prove little, so a short document needs a larger share to come first.
  const evidence = (row) => catalogue.lengths[row] / (catalogue.lengths[row] + 20);
  const keys = new Map([
    ["share", (row) => -Math.round(1000 * share(row))],
    ["input", () => 0],
    ["oldest", (row) => time(row) || ROWS],
    ["newest", (row) => -time(row)],
    ["novelty", (row) => -catalogue.novelty[row]],
    ["longest", (row) => -catalogue.lengths[row]],
  ]);
  const clearest = (row) => -Math.round(10_000 * share(row) * evidence(row));
  return keys.get(settings.sort) ?? (topic === null ? keys.get("input") : clearest);
}

function sorted(rows, key) {
  // Numbers in a typed array sort ten times as fast as with a function that compares.
  const keyed = new Float64Array(rows.map((row) => key(row) * ROWS + row)).sort();
  return keyed.map((value) => value - Math.floor(value / ROWS) * ROWS);
}
