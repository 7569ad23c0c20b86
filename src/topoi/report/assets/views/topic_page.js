// One topic: its words, its typical documents, and its place among the metadata and the other topics.

import { amend, go, to } from "topoi/address.js";
import { chart } from "topoi/charts/lines_and_bars.js";
import { box, byId, field, fill, heading, joined, link, make, menu, note, subheading } from "topoi/dom.js";
import { percent } from "topoi/numbers.js";
import { study, topicIn } from "topoi/page_state.js";
import { cards } from "topoi/passages.js";
import { rename } from "topoi/saved_names.js";
import { documentsLink, flagOf, proposalOf, title, topicList, topicOptions } from "topoi/topic_labels.js";
import { editPanel, renameForm } from "topoi/workbench/editing.js";

const N_WORDS = 15;
const RELEVANCE = 0.6;

export async function topic({ topic: wanted, settings }) {
  const number = topicIn(wanted, 0);
  const { typical, charts } = study.data.topics[number];
  const choice = menu("topic-choice", topicOptions(), number, (other) => go(`#topic/${other}`));
  const figures = [words(number, settings), charts.map((spec) => chart(spec, number))];
  const quoted = study.catalogue && [
    subheading(`Typical ${study.catalogue.unit}s`),
    note("This topic's words are bold, and those of others are tinted. Read all ", documentsLink(number), "."),
    await cards(typical, { topic: number }, number),
  ];
  return [
    box("controls", field("Topic", choice), study.bench ? renameForm(number) : nameField(number)),
    heading(title(number)),
    make("p", { id: "proposal", dir: "auto" }, proposalOf(number)),
    facts(number),
    study.bench && editPanel(number),
    box("columns", box("", figures), box("", quoted, related(number))),
  ];
}

export function facts(topic) {
  const { share, npmi, exclusivity, means } = study.data.topics[topic];
  const measured = study.data.measures.map((name, i) => means[i] !== null && `mean ${name} ${means[i].toFixed(2)}`);
  const scores = [`coherence (NPMI) ${npmi.toFixed(2)}`, `exclusivity ${exclusivity.toFixed(2)}`];
  const listed = [`${percent(share)} of the topics' words`, documentsLink(topic), measured, scores];
  return note(joined(listed, " · "), flagOf(topic));
}

/** `weight` is that of a word's probability, against its lift. */
export function topWords(topic, weight = RELEVANCE) {
  const relevance = ([, probability, lift]) => weight * Math.log(probability) + (1 - weight) * Math.log(lift);
  return [...study.data.topics[topic].words].sort((a, b) => relevance(b) - relevance(a)).slice(0, N_WORDS);
}

export function wordChart(top, title = "Words") {
  const series = [{ name: "", labels: top.map(([word]) => word), values: top.map(([, probability]) => probability) }];
  const note = "By relevance: common here, and rare elsewhere.";
  return chart({ kind: "bars", title, note, measure: "probability in the topic", scale: "share", series });
}

function words(topic, settings) {
  const holder = make("div", { id: "words" });
  const slider = make("input", { id: "relevance", type: "range", min: 0, max: 1, step: 0.1 });
  slider.value = settings.relevance ?? RELEVANCE;
  slider.ariaLabel = "Relevance: from distinctive to common words";
  const draw = () => fill(holder, wordChart(topWords(topic, slider.valueAsNumber)));
  slider.oninput = () => {
    amend({ relevance: slider.value });
    draw();
  };
  draw();
  return [holder, box("slider", "distinctive", slider, "common")];
}

function related(topic) {
  const { similar, together } = study.data.topics[topic];
  const compared = (value, other) => [`${value.toFixed(2)} · `, link(to("compare", { a: topic, b: other }), "compare")];
  return [
    subheading("Related topics"),
    note("With like words (overlap)"),
    topicList(similar, compared),
    note("In the same documents (correlation)"),
    topicList(together, compared),
  ];
}

function nameField(topic) {
  const input = make("input", { id: "topic-name", type: "text", dir: "auto", value: study.data.topics[topic].name });
  input.oninput = () => {
    rename(topic, input.value);
    fill(document.querySelector("h1"), title(topic));
    fill(byId("proposal"), proposalOf(topic));
    byId("topic-choice").options[topic].text = title(topic);
  };
  return field("Name", input);
}
