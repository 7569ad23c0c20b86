// The topics, joined in the order of how alike their words are.

import { to } from "topoi/address.js";
import { scale } from "topoi/charts/scales.js";
import { figure, fitted, pointable, text, widthOf } from "topoi/charts/titled_drawing.js";
import { heading, shape } from "topoi/dom.js";
import { study } from "topoi/page_state.js";
import { hue, title } from "topoi/topic_labels.js";

const ROW = 24;

export function tree() {
  const { topics, tree: joins } = study.data;
  const caption =
    "The further right two branches meet, the more alike their words. A ring between two topics compares them.";
  const nameOf = (node) => (node < topics.length ? title(node) : `join ${node - topics.length}`);
  const rows = () => joins.map(([left, right, distance], join) => [join, nameOf(left), nameOf(right), distance]);
  const table = () => [["join", "left", "right", "Hellinger distance"], ...rows()];
  const height = ROW * topics.length + 8;
  return [heading("Tree"), figure({ title: "Topics by their words", caption, height, draw, table })];
}

function draw(width) {
  const { topics, tree: joins } = study.data;
  const edge = Math.min(0.35 * width, 360);
  const [closest, furthest] = [joins[0][2], joins.at(-1)[2]];
  const x = scale([closest, furthest + 1e-9], edge - 18, 4);
  const places = [];
  leavesInOrder(joins, topics.length).forEach((topic, row) => {
    places[topic] = { x: edge, y: ROW * (row + 0.5) + 4 };
  });
  const leaves = topics.map((_, topic) => leaf(topic, places[topic], width));
  const branches = joins.map(([left, right, distance]) => {
    const [a, b] = [places[left], places[right]];
    const own = { x: x(distance), y: (a.y + b.y) / 2 };
    places.push(own);
    const branch = shape("path", { d: `M${a.x} ${a.y}H${own.x}V${b.y}H${b.x}`, class: "edge" });
    if (left >= topics.length || right >= topics.length) return branch;
    const target = shape("circle", { cx: own.x, cy: own.y, r: 12, class: "target" });
    const ring = shape("circle", { cx: own.x, cy: own.y, r: 4, class: "hollow" });
    return [branch, pointable(to("compare", { a: left, b: right }), `Compare ${left} and ${right}`, target, ring)];
  });
  return [leaves, branches];
}

function leaf(topic, { x, y }, width) {
  const name = fitted(title(topic), width - x - 14);
  const wordsAt = x + 24 + widthOf(name);
  const words = width - wordsAt > 80 && fitted(study.data.topics[topic].top_words, width - wordsAt);
  return pointable(
    `#topic/${topic}`,
    title(topic),
    shape("rect", { x, y: y - ROW / 2, width: width - x, height: ROW, class: "target" }),
    shape("circle", { cx: x, cy: y, r: 5, fill: `hsl(${hue(topic)} 60% 52%)` }),
    text(x + 12, y, "start", name),
    words && text(wordsAt, y, "start", words, "quiet"),
  );
}

function leavesInOrder(joins, nTopics) {
  const leaves = [];
  const waiting = [nTopics + joins.length - 1];
  while (waiting.length) {
    const node = waiting.pop();
    if (node < nTopics) leaves.push(node);
    else waiting.push(joins[node - nTopics][1], joins[node - nTopics][0]);
  }
  return leaves;
}
