// How a topic appears wherever it is mentioned.

import { to } from "topoi/address.js";
import { link, make, quiet } from "topoi/dom.js";
import { counted, percent } from "topoi/numbers.js";
import { study } from "topoi/page_state.js";

export const title = (topic) => `${topic} · ${study.data.topics[topic].name}`;
export const hue = (topic) => (205 + 137.5 * topic) % 360;
export const topicOptions = () => study.data.topics.map((_, topic) => [topic, title(topic)]);
export const topicLink = (topic) => link(`#topic/${topic}`, swatch(topic), title(topic));

export function tinted(element, topic) {
  element.style.setProperty("--hue", hue(topic));
  return element;
}

export function flagOf(topic) {
  const { flags } = study.data.topics[topic];
  return flags && make("span", { className: "flag" }, flags);
}

export function proposalOf(topic) {
  const { named_by, description } = study.data.topics[topic];
  return named_by && `Named by ${named_by}${description && `: ${description}`}`;
}

export function documentsLink(topic) {
  const { catalogue, data } = study;
  return catalogue && link(to("documents", { topic }), counted(data.topics[topic].n_rows, catalogue.unit));
}

export function topicList(pairs, format = percent) {
  const items = pairs.map(([topic, value]) => make("li", {}, topicLink(topic), quiet(format(value, topic))));
  return make("ul", {}, items.length ? items : make("li", {}, "none"));
}

const swatch = (topic) => tinted(make("span", { className: "swatch" }), topic);
