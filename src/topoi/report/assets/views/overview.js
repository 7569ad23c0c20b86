// What is in here: a line for each topic, under its theme, beside the map.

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
  const { topics, themes, corpus, cleaning, background } = study.data;
  const height = Math.max(Math.min(innerHeight - 250, 0.9 * innerWidth, 560), 300);
  return [
    heading(counted(topics.length, "topic"), themes.length > 0 && ` in ${counted(themes.length, "theme")}`),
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
  const { topics, themes } = study.data;
  const columns = columnsOf();
  const sorting = columns.find(({ name }) => name && name === sort);
  const sorted = (numbers, rows) => {
    const value = (number) => sorting?.value(rows[number]) ?? -Infinity;
    return [...numbers].sort((a, b) => value(b) - value(a) || 0);
  };
  const headings = columns.map((column) => {
    const isSorting = column === sorting;
    const label = column.name ? link(changed({ sort: column.name }), column.label, isSorting && " ↓") : column.label;
    return make("th", { scope: "col", className: column.className, ariaSort: isSorting ? "descending" : null }, label);
  });
  const first = make("th", { scope: "col" }, link(changed({ sort: null }), "Topic and its commonest words"));
  const rowOf = (topic) => {
    const line = (text) => text && make("div", { className: "note", title: text }, text);
    const name = box("", topicLink(topic), flagOf(topic), line(topics[topic].top_words));
    const cells = columns.map(({ ofTopic, className }) => make("td", { className }, ofTopic(topic)));
    return make("tr", {}, make("th", { scope: "row" }, name, line(proposalOf(topic))), cells);
  };
  const counts = themes.map((theme) => ({ ...theme, n_rows: sum(theme.topics.map((topic) => topics[topic].n_rows)) }));
  const groupOf = (number) => {
    const theme = counts[number];
    const name = make("th", { scope: "rowgroup" }, quiet(`Theme ${number}`), " ", make("bdi", {}, theme.name));
    const cells = columns.map(({ ofTheme, className }) => make("td", { className }, ofTheme(theme)));
    const rows = sorted(theme.topics, topics).map(rowOf);
    return make("tbody", { className: "theme" }, make("tr", {}, name, cells), rows);
  };
  const bodies = themes.length
    ? sorted(themes.keys(), counts).map(groupOf)
    : make("tbody", {}, sorted(topics.keys(), topics).map(rowOf));
  return make("table", {}, make("thead", {}, make("tr", {}, first, headings)), bodies);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A column gives the cell of a topic, by its number, and that of a theme. */
function columnsOf() {
  const { catalogue, data } = study;
  const numeric = (name, label, value, show, className = "number") => {
    const cell = (row) => value(row) !== null && show(value(row));
    return { name, label, value, className, ofTopic: (topic) => cell(data.topics[topic]), ofTheme: cell };
  };
  const share = numeric("share", "Share", (row) => row.share, percent);
  if (!catalogue) return [share];
  const count = {
    ...numeric("count", capitalised(`${catalogue.unit}s`), (row) => row.n_rows, whole),
    ofTopic: (topic) => link(to("documents", { topic }), whole(data.topics[topic].n_rows)),
  };
  const decimal = (mean) => (Math.abs(mean) < 10 ? mean.toFixed(2) : rounded(mean, 4));
  const means = data.measures.map((column, i) =>
    numeric(`mean${i}`, `Mean ${column}`, (row) => row.means[i], decimal, i ? "number wide-only" : "number"),
  );
  const { period } = catalogue;
  const trend = period && {
    label: `${period.labels[0]} to ${period.labels.at(-1)}`.replaceAll("week of ", ""),
    ofTopic: (topic) => spark([topic], data.topics[topic].trend),
    ofTheme: (theme) => spark(theme.topics, theme.trend),
    className: "wide-only",
  };
  return [share, count, ...means, trend].filter(Boolean);
}

/** The summed share of some topics over time. Each line has its own scale, from zero. */
function spark(topics, trend) {
  const isOverTime = ({ column }) => column === study.catalogue.period.column;
  const parts = topics.map((topic) => study.data.topics[topic].charts.find(isOverTime)?.series[0]);
  if (!parts.every(Boolean)) return null;
  const series = { ...parts[0], values: parts[0].values.map((_, i) => sum(parts.map(({ values }) => values[i]))) };
  const x = scale(extentOf(series.at), 1, SPARK.width - 1);
  const y = scale(extentOf([0, ...series.values]), SPARK.height - 1, 1);
  const peak = series.labels[series.values.indexOf(Math.max(...series.values))];
  const description = `Highest in ${peak}${trend && `; ${trend} overall`}`;
  const line = shape("polyline", { points: series.values.map((value, i) => `${x(series.at[i])},${y(value)}`) });
  const svg = shape("svg", { ...SPARK, class: "spark", role: "img" }, shape("title", {}, description), line);
  return [svg, trend in ARROWS && make("span", { title: trend, ariaHidden: "true" }, ` ${ARROWS[trend]}`)];
}
