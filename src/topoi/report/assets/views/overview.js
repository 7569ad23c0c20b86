// What is in here: a line for each topic, beside the map.

import { changed, to } from "topoi/address.js";
import { mapFigure } from "topoi/charts/map.js";
import { extentOf, scale } from "topoi/charts/scales.js";
import { box, heading, link, make, note, quiet, shape } from "topoi/dom.js";
import { capitalised, counted, percent, rounded, whole } from "topoi/numbers.js";
import { study } from "topoi/page_state.js";
import { flagOf, proposalOf, topicLink } from "topoi/topic_labels.js";

const SPARK = { width: 84, height: 24 };
const ARROWS = { rising: "↗", falling: "↘" };

export function overview({ settings }) {
  const { topics, corpus, cleaning, background } = study.data;
  const height = Math.max(Math.min(innerHeight - 250, 0.9 * innerWidth, 560), 300);
  return [
    heading(counted(topics.length, "topic")),
    make("p", {}, corpus, " ", quiet(cleaning)),
    background && backgroundNote(...background),
    box("columns wide-left", table(settings.sort), box("sticky", mapFigure(Math.round(height), settings.at))),
  ];
}

function backgroundNote(share, words) {
  const sentence = `Apart from the topics, ${percent(share)} of the words are background, which belongs to no subject`;
  return note(words ? `${sentence}: ${words}.` : `${sentence}.`);
}

function table(sort) {
  const { topics } = study.data;
  const columns = columnsOf();
  const sorting = columns.find(({ name }) => name && name === sort);
  const order = [...topics.keys()];
  if (sorting) order.sort((a, b) => (sorting.value(b) ?? -Infinity) - (sorting.value(a) ?? -Infinity) || 0);
  const headings = columns.map((column) => {
    const isSorting = column === sorting;
    const label = column.name ? link(changed({ sort: column.name }), column.label, isSorting && " ↓") : column.label;
    return make("th", { scope: "col", className: column.className, ariaSort: isSorting ? "descending" : null }, label);
  });
  const first = make("th", { scope: "col" }, link(changed({ sort: null }), "Topic and its commonest words"));
  const rowOf = (topic) => {
    const line = (text) => text && make("div", { className: "note", title: text }, text);
    const name = box("", topicLink(topic), flagOf(topic), line(topics[topic].top_words));
    const cells = columns.map(({ cell, className }) => make("td", { className }, cell(topic)));
    return make("tr", {}, make("th", { scope: "row" }, name, line(proposalOf(topic))), cells);
  };
  return make("table", {}, make("thead", {}, make("tr", {}, first, headings)), make("tbody", {}, order.map(rowOf)));
}

function columnsOf() {
  const { catalogue, data } = study;
  const numeric = (name, label, of, show, className = "number") => {
    const value = (topic) => of(data.topics[topic]);
    return { name, label, value, className, cell: (topic) => value(topic) !== null && show(value(topic), topic) };
  };
  const share = numeric("share", "Share", (topic) => topic.share, percent);
  if (!catalogue) return [share];
  const listing = (count, topic) => link(to("documents", { topic }), whole(count));
  const count = numeric("count", capitalised(`${catalogue.unit}s`), (topic) => topic.n_rows, listing);
  const decimal = (mean) => (Math.abs(mean) < 10 ? mean.toFixed(2) : rounded(mean, 4));
  const means = data.measures.map((column, i) =>
    numeric(`mean${i}`, `Mean ${column}`, (topic) => topic.means[i], decimal, i ? "number wide-only" : "number"),
  );
  const { period } = catalogue;
  const trend = period && {
    label: `${period.labels[0]} to ${period.labels.at(-1)}`.replaceAll("week of ", ""),
    cell: spark,
    className: "wide-only",
  };
  return [share, count, ...means, trend].filter(Boolean);
}

/** Each line has its own scale, from zero. */
function spark(topic) {
  const { charts, trend } = study.data.topics[topic];
  const series = charts.find(({ column }) => column === study.catalogue.period.column)?.series[0];
  if (!series) return null;
  const x = scale(extentOf(series.at), 1, SPARK.width - 1);
  const y = scale(extentOf([0, ...series.values]), SPARK.height - 1, 1);
  const peak = series.labels[series.values.indexOf(Math.max(...series.values))];
  const description = `Highest in ${peak}${trend && `; ${trend} overall`}`;
  const line = shape("polyline", { points: series.values.map((value, i) => `${x(series.at[i])},${y(value)}`) });
  const svg = shape("svg", { ...SPARK, class: "spark", role: "img" }, shape("title", {}, description), line);
  return [svg, trend in ARROWS && make("span", { title: trend, ariaHidden: "true" }, ` ${ARROWS[trend]}`)];
}
