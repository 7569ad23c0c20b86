// The document browser, and what a search finds among ids and the model's words.

import { changed, go, to } from "topoi/address.js";
import { box, field, heading, joined, link, make, menu, note, subheading } from "topoi/dom.js";
import { cornersIn, facets, find, SOME, settingOf } from "topoi/filtering.js";
import { counted, percent, whole } from "topoi/numbers.js";
import { study, topicIn } from "topoi/page_state.js";
import { cards } from "topoi/passages.js";
import { termsOf } from "topoi/query.js";
import { title, topicLink, topicList, topicOptions } from "topoi/topic_labels.js";
import { columnOf, topicsOf } from "topoi/vocabulary.js";

export const PAGE = 20;
const N_WORDS = 6;
const N_IDS = 8;

export async function documents({ settings }) {
  const { catalogue } = study;
  if (!catalogue) return [heading("Search"), settings.q ? wordsFound(settings.q) : note("Type a word above.")];
  const hasQuery = termsOf(settings.q).length > 0;
  const { rows, nAsPhrase } = await find(settings);
  const nPages = Math.ceil(rows.length / PAGE);
  const page = Math.min(Math.max(Number.parseInt(settings.page, 10) || 1, 1), nPages);
  const listed = [...rows.subarray((page - 1) * PAGE, page * PAGE)];
  const [shown, hints] = await Promise.all([
    cards(listed, { ...settings, page: null }, topicIn(settings.topic)),
    hasQuery && searchHints(settings, rows.length, nAsPhrase),
  ]);
  const count = counted(rows.length, catalogue.unit);
  const place = settings.within === "columns" ? "columns" : "text";
  const isSample = catalogue.ids.length < catalogue.n_in_corpus;
  const list = box(
    "",
    subheading(nPages > 1 ? `Page ${page} of ${whole(nPages)}` : "Found"),
    shown,
    pager(page, nPages),
  );
  return [
    heading(hasQuery ? `${count} with ${settings.q.trim()} in the ${place}` : count),
    isSample && note(`Among this file's sample: ${whole(catalogue.ids.length)} of ${whole(catalogue.n_in_corpus)}.`),
    filters(settings),
    otherFilters(settings),
    hints,
    box(
      "columns with-aside",
      rows.length ? list : box(""),
      hasQuery && box("", idsFound(settings.q), wordsFound(settings.q)),
    ),
  ];
}

function filters(settings) {
  const { catalogue } = study;
  const filter = (label, name, options) => {
    const choose = (value) => go(changed({ [name]: value, page: null, y: null }));
    return field(label, menu(`filter-${encodeURIComponent(name)}`, options, settings[name] ?? "", choose));
  };
  const any = ["", "any"];
  const hasTopic = topicIn(settings.topic) !== null;
  const extents = { "": "their largest", partly: `${percent(SOME)} or more` };
  const novelties = [any, ...[0.8, 0.95, 0.99].map((least) => [least, `${least} or more`])];
  const orders = {
    "": hasTopic ? "clearest first" : "as in the input",
    share: "largest share first",
    ...(hasTopic && { input: "as in the input" }),
    ...(catalogue.period && { oldest: "oldest first", newest: "newest first" }),
    novelty: "most novel first",
    longest: "longest first",
  };
  return box(
    "controls",
    filter("Topic", "topic", [any, ...topicOptions(), ["none", "no topic"]]),
    hasTopic && filter("Its share", "how", Object.entries(extents)),
    facets().map((facet) =>
      filter(facet.column, settingOf(facet), [any, ...facet.labels.map((label) => [label, label])]),
    ),
    filter("Novelty", "novelty", novelties),
    catalogue.coded.length > 0 && filter("Coded", "coded", [any, ["yes", "by hand"]]),
    filter("Order", "sort", Object.entries(orders)),
  );
}

/** Those that only a link sets. */
function otherFilters(settings) {
  const corners = cornersIn(settings.among);
  const also = topicIn(settings.also);
  const near = settings.near?.split(",").map((share) => percent(Number(share)));
  const drop = (names) => link(changed({ ...names, page: null }), "Drop this filter");
  return [
    corners &&
      note(
        `Mostly about ${corners.map(title).join(", ")}`,
        near && `, near ${near.join(", ")}`,
        ". ",
        drop({ among: null, near: null }),
      ),
    also !== null && note(`With ${percent(SOME)} or more of ${title(also)}. `, drop({ also: null })),
  ];
}

async function searchHints(settings, nFound, nAsPhrase) {
  const within = settings.within === "columns" ? null : "columns";
  const elsewhere = study.catalogue.fields.length
    ? (await find({ ...settings, within, sort: "input" })).rows.length
    : 0;
  const phrase = link(changed({ q: `"${settings.q.trim()}"`, page: null }), `${whole(nAsPhrase ?? 0)} with the phrase`);
  const other = link(changed({ within, page: null }), `${whole(elsewhere)} with it in the ${within ?? "text"}`);
  const hints = [
    nAsPhrase > 0 && make("span", {}, "First come the ", phrase, "."),
    elsewhere > 0 && make("span", {}, "See also ", other, "."),
    nFound === 0 && "A search finds whole words and their plurals. For any ending, add a star: tarif*",
  ];
  return note(joined(hints, " "));
}

function pager(page, nPages) {
  const turn = (label, wanted) => link(changed({ page: wanted, y: null }), label);
  return box("pager", page > 1 && turn("← Previous page", page - 1), page < nPages && turn("Next page →", page + 1));
}

function idsFound(query) {
  const wanted = query.trim().toLowerCase();
  const ids = study.catalogue.ids.filter((id) => id.toLowerCase().includes(wanted));
  const closest = ids.sort((a, b) => a.length - b.length).slice(0, N_IDS);
  const items = closest.map((id) => make("li", {}, link(to("document", { id }), id)));
  const title = ids.length > N_IDS ? `Ids that match: ${N_IDS} of ${whole(ids.length)}` : "Ids that match";
  return ids.length > 0 && [subheading(title), make("ul", { id: "found-ids" }, items)];
}

function wordsFound(query) {
  const { vocabulary, topics } = study.data;
  const bare = query
    .replace(/["“”*]/g, "")
    .trim()
    .toLowerCase();
  const exact = [bare, ...termsOf(query).flat()].map(columnOf).filter((column) => column !== undefined);
  const holding = [...vocabulary.words.keys()].filter((column) =>
    vocabulary.words[column].toLowerCase().includes(bare),
  );
  const columns = [...new Set([...exact, ...holding])].slice(0, N_WORDS);
  const entries = columns.map((column) => [make("h3", {}, vocabulary.words[column]), topicList(topicsOf(column))]);
  const named = [...topics.keys()].filter((topic) => topics[topic].name.toLowerCase().includes(bare));
  const names = named.slice(0, N_IDS).map((topic) => make("li", {}, topicLink(topic)));
  return [
    named.length > 0 && [subheading("Topics so named"), make("ul", {}, names)],
    subheading("Words and their topics"),
    make(
      "div",
      { id: "found-words" },
      entries.length ? entries : note("The model left it out, as too rare or too common."),
    ),
  ];
}
