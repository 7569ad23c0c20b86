// Documents in the triangle of three topics, beside the prior's density.

import { changed, go, to } from "topoi/address.js";
import { extentOf, scale } from "topoi/charts/scales.js";
import { figure, fitted, text } from "topoi/charts/titled_drawing.js";
import { box, field, heading, link, menu, note, shape } from "topoi/dom.js";
import { cornersIn, find, placeAmong } from "topoi/filtering.js";
import { counted, whole } from "topoi/numbers.js";
import { study } from "topoi/page_state.js";
import { title, topicOptions } from "topoi/topic_labels.js";

const HEIGHT = 380;
const MARGIN = 26;
const MOST_POINTS = 3000;
const STEPS = 36;

export async function simplex({ settings }) {
  const corners = cornersIn(settings.among) ?? [0, 1, 2];
  const choices = ["Top", "Left", "Right"].map((label, i) => {
    const choose = (topic) => go(changed({ among: corners.with(i, topic).join() }));
    return field(label, menu(`corner-${i}`, topicOptions(), corners[i], choose));
  });
  const areDistinct = new Set(corners).size === 3;
  const figures = areDistinct && [study.catalogue && box("", await points(corners)), box("", density(corners))];
  return [
    heading(study.catalogue ? "Between three topics" : "The prior on three topics"),
    box("controls", choices),
    figures ? box("columns", figures) : note("Choose three different topics."),
  ];
}

async function points(corners) {
  const { unit, ids } = study.catalogue;
  const among = corners.join();
  const { rows } = await find({ among });
  const step = Math.ceil(rows.length / MOST_POINTS);
  const places = [...rows].filter((_, i) => i % step === 0).map((row) => placeAmong(row, corners));
  const dot = (shares, { x, y }) => {
    const circle = shape("circle", { cx: x, cy: y, r: 3.5, opacity: 0.45, class: "solid clickable point" });
    circle.onclick = () => go(to("documents", { among, near: shares.map((share) => share.toFixed(2)).join() }));
    return circle;
  };
  const drawn = step > 1 ? ` ${whole(places.length)} are drawn.` : "";
  const all = link(to("documents", { among }), counted(rows.length, unit));
  return figure({
    title: `The ${unit}s`,
    caption: [
      "At least half about these: ",
      all,
      `.${drawn} The nearer a corner, the more of its topic. Choose a point to read them.`,
    ],
    height: HEIGHT,
    draw: (width) => triangle(width, corners, (placeOf) => places.map((shares) => dot(shares, placeOf(shares)))),
    table: () => [["id", ...corners.map(title)], ...[...rows].map((row) => [ids[row], ...placeAmong(row, corners)])],
  });
}

function density(corners) {
  const logDensity = LOG_DENSITIES[study.data.prior?.kind];
  if (!logDensity) return note("This model has no prior on shares.");
  const grid = [];
  for (let first = 0; first < STEPS; first++) {
    for (let second = first; second < STEPS; second++) {
      grid.push([first, second - first, STEPS - 1 - second].map((steps) => (steps + 1 / 3) / STEPS));
    }
  }
  const values = grid.map((shares) => logDensity(study.data.prior, corners, shares.map(Math.log)));
  const opacity = scale(extentOf(values), 0.05, 1);
  const cells = (placeOf, side) =>
    grid
      .map(placeOf)
      .map(({ x, y }, i) =>
        shape("circle", { cx: x, cy: y, r: side / STEPS / 2, opacity: opacity(values[i]), class: "solid" }),
      );
  return figure({
    title: "The prior",
    caption: "Where the model expects a document before reading it. Stronger colour is likelier, on a log scale.",
    height: HEIGHT,
    draw: (width) => triangle(width, corners, cells),
    table: () => [
      [...corners.map(title), "log density, less a constant"],
      ...grid.map((shares, i) => [...shares, values[i]]),
    ],
  });
}

function triangle(width, corners, contents) {
  const side = Math.min(width - 16, (HEIGHT - 2 * MARGIN) / Math.sin(Math.PI / 3));
  const base = MARGIN + side * Math.sin(Math.PI / 3);
  const placeOf = ([top, left, right]) => ({ x: (width + side * (right - left)) / 2, y: base - top * (base - MARGIN) });
  const [left, right] = [(width - side) / 2, (width + side) / 2];
  const reach = Math.min(left, 60); // Names may stand out past the corners.
  const nameOf = (corner, room) => fitted(title(corners[corner]), room);
  return [
    shape("polygon", { points: `${width / 2},${MARGIN} ${left},${base} ${right},${base}`, class: "edge" }),
    contents(placeOf, side),
    text(width / 2, 11, "middle", nameOf(0, width)),
    text(left - reach, base + 15, "start", nameOf(1, side / 2 + reach - 8)),
    text(right + reach, base + 15, "end", nameOf(2, side / 2 + reach - 8)),
  ];
}

const LOG_DENSITIES = { dirichlet: logDirichlet, "logistic normal": logLogisticNormal };

function logDirichlet(prior, corners, logs) {
  return logs.reduce((sum, log, i) => sum + (prior.alpha[corners[i]] - 1) * log, 0);
}

function logLogisticNormal(prior, corners, logs) {
  // A normal distribution, of the first two log-shares less the third.
  const at = (i, j) => prior.covariance[corners[i]][corners[j]];
  const covariance = (i, j) => at(i, j) - at(i, 2) - at(2, j) + at(2, 2);
  const [x, y] = [0, 1].map((i) => logs[i] - logs[2] - prior.mean[corners[i]] + prior.mean[corners[2]]);
  const [xx, xy, yy] = [covariance(0, 0), covariance(0, 1), covariance(1, 1)];
  return -(yy * x * x - 2 * xy * x * y + xx * y * y) / (2 * (xx * yy - xy * xy)) - logs[0] - logs[1] - logs[2];
}
