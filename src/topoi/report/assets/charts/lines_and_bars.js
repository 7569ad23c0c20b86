// The charts of report/charts.py: lines, or rows of dots or bars.

import { to } from "topoi/address.js";
import { extentOf, FORMATS, scale, ticksOf } from "topoi/charts/scales.js";
import { figure, fitted, pointable, rule, text, widthOf } from "topoi/charts/titled_drawing.js";
import { shape } from "topoi/dom.js";
import { settingOf } from "topoi/filtering.js";
import { counted, whole } from "topoi/numbers.js";

const ROW = 24;
const LINES = 240;
const AXIS = 40;
const LEGEND = 20;
const MARGIN = 14;
const N_COLOURS = 8;
const MOST_POINTS_MARKED = 45;

/** A point of a chart by metadata leads to its documents of the `topic`, or of its series' own. */
export function chart(spec, topic = null) {
  const addressOf = (series, i) =>
    spec.column && to("documents", { topic: series.topic ?? topic, [settingOf(spec)]: series.labels[i] });
  const nRows = spec.series.reduce((sum, { labels }) => sum + labels.length, 0);
  const top = spec.series.length > 1 ? LEGEND * Math.ceil(spec.series.length / perLine(spec)) : 0;
  const height = top + (spec.kind === "lines" ? LINES : nRows && ROW * nRows + AXIS);
  const body = spec.kind === "lines" ? lines : rows;
  return figure({
    title: spec.title,
    caption: spec.column ? `${spec.note} Choose a point to read them.` : spec.note,
    height,
    draw: (width) => [top > 0 && legend(spec, width), nRows > 0 && body(spec, { width, top, height }, addressOf)],
    table: () => tableOf(spec),
  });
}

function lines(spec, { width, top, height }, addressOf) {
  const format = FORMATS[spec.scale];
  const extent = extentOf([...valuesOf(spec), ...(spec.scale === "number" ? [] : [0])]);
  const ticks = ticksOf(extent, 5);
  const left = 26 + Math.max(...ticks.map((tick) => widthOf(format(tick))));
  const bottom = height - AXIS;
  const span = extentOf(spec.series.flatMap(({ at }) => at));
  const x = scale(span, left + MARGIN, width - 2 * MARGIN);
  const y = scale(extent, bottom, top + 8);
  const turned = text(0, 0, "middle", spec.measure, "quiet");
  turned.setAttribute("transform", `translate(8 ${(top + bottom) / 2}) rotate(-90)`);
  const mark = "mark" in spec && rule(x(spec.mark), top, x(spec.mark), bottom, "edge");
  if (mark) mark.setAttribute("stroke-dasharray", "3 3");

  const line = (series) => {
    const path = (values) => values.map((value, i) => `${x(series.at[i])},${y(value)}`);
    const point = (value, i) => {
      const centre = { cx: x(series.at[i]), cy: y(value) };
      const target = shape("circle", { ...centre, r: 12, class: "target" });
      const dot = shape("circle", { ...centre, r: spec.column ? 3.5 : 2, class: "solid" });
      return pointable(addressOf(series, i), describe(spec, series, i), target, dot);
    };
    return [
      series.low && shape("polygon", { points: [...path(series.low), ...path(series.high).reverse()], class: "band" }),
      shape("polyline", { points: path(series.values), class: "stroke" }),
      series.values.length <= MOST_POINTS_MARKED && series.values.map(point),
    ];
  };
  return [
    ticks.map((tick) => rule(left, y(tick), width, y(tick), "grid")),
    ticks.map((tick) => text(left - 5, y(tick), "end", format(tick), "quiet")),
    ticksAlong(spec, span, x).map(([place, label]) => text(x(place), bottom + 12, "middle", label, "quiet")),
    text((left + width) / 2, height - 10, "middle", fitted(spec.along, width - left), "quiet"),
    turned,
    mark,
    spec.series.map((series, number) => coloured(number, line(series))),
  ];
}

/** Pairs of a place and its label, which do not touch. Periods go by their names. */
function ticksAlong(spec, span, x) {
  const [{ at, labels }] = spec.series;
  const day = (time) => new Date(time).toISOString().slice(0, 10);
  const round = () => ticksOf(span, 6, at.every(Number.isInteger) ? 1 : 0).map((tick) => [tick, String(tick)]);
  const named = () => at.map((place, i) => [place, spec.column ? labels[i].replace("week of ", "") : day(place)]);
  let right = -Infinity;
  return (spec.column || spec.has_dates ? named() : round()).filter(([place, label]) => {
    const half = widthOf(label) / 2;
    const fits = x(place) - half > right + 16 && x(place) + half <= x(span[1]) + 2 * MARGIN;
    if (fits) right = x(place) + half;
    return fits;
  });
}

function rows(spec, { width, top, height }, addressOf) {
  const format = FORMATS[spec.scale];
  const suffix = (series, i) => (series.sizes ? ` (${whole(series.sizes[i])})` : "");
  const widths = spec.series.flatMap((series) => series.labels.map((label, i) => widthOf(label + suffix(series, i))));
  const left = Math.min(Math.max(...widths) + 10, 0.5 * width);
  const bottom = height - AXIS;
  const extent = extentOf([...valuesOf(spec), 0]);
  const x = scale(extent, left + 4, width - MARGIN);
  const ticks = ticksOf(extent, (width - left) / 70, spec.scale === "doublings" ? 1 : 0);
  let nextRow = 0;

  const row = (series, i) => {
    const y = top + ROW * (nextRow++ + 0.5);
    const value = series.values[i];
    const label = fitted(series.labels[i], left - 9 - widthOf(suffix(series, i))) + suffix(series, i);
    const bar = { x: Math.min(x(0), x(value)), y: y - 8, width: Math.abs(x(value) - x(0)), height: 16, class: "solid" };
    const mayBeZero = series.low?.[i] < 0 && series.high[i] > 0;
    const dot = () => [
      rule(x(series.low[i]), y, x(series.high[i]), y, "stroke"),
      shape("circle", { cx: x(value), cy: y, r: 4.5, class: mayBeZero ? "hollow" : "solid" }),
    ];
    return pointable(
      addressOf(series, i),
      describe(spec, series, i),
      shape("rect", { x: 0, y: y - ROW / 2, width, height: ROW, class: "target" }),
      text(left - 6, y, "end", label),
      spec.kind === "bars" ? shape("rect", bar) : dot(),
    );
  };
  const rowsOf = (series) => series.labels.map((_, i) => row(series, i));
  return [
    ticks.map((tick) => rule(x(tick), top, x(tick), bottom, tick ? "grid" : "edge")),
    ticks.map((tick) => text(x(tick), bottom + 12, "middle", format(tick), "quiet")),
    text((left + width) / 2, height - 10, "middle", spec.measure, "quiet"),
    spec.series.map((series, number) => coloured(number, rowsOf(series))),
  ];
}

const perLine = (spec) => (spec.series.length > 2 ? 3 : 2);

function legend(spec, width) {
  const each = width / perLine(spec);
  return spec.series.map(({ name }, number) => {
    const x = each * (number % perLine(spec));
    const y = LEGEND * (Math.floor(number / perLine(spec)) + 0.5);
    const swatch = shape("rect", { x, y: y - 5, width: 10, height: 10, class: "solid" });
    return coloured(number, [swatch, text(x + 15, y, "start", fitted(name, each - 22))]);
  });
}

function coloured(number, shapes) {
  const group = shape("g", {}, shapes);
  group.style.setProperty("--colour", `var(--series-${number % N_COLOURS})`);
  return group;
}

const valuesOf = (spec) => spec.series.flatMap(({ values, low = [], high = [] }) => [...values, ...low, ...high]);

function describe(spec, { name, labels, values, sizes }, i) {
  const size = sizes ? `, in ${counted(sizes[i], "document")}` : "";
  return `${name && `${name}, `}${labels[i]}: ${FORMATS[spec.scale](values[i])}${size}`;
}

function tableOf(spec) {
  const measure = spec.scale === "doublings" ? `log2 of ${spec.measure}` : spec.measure;
  const body = spec.series.flatMap(({ name, labels, values, low, high, sizes }) =>
    labels.map((label, i) => [name, label, values[i], low?.[i], high?.[i], sizes?.[i]]),
  );
  const table = [["series", spec.column ?? spec.along ?? "label", measure, "low", "high", "documents"], ...body];
  const isUsed = (column) => body.some((row) => row[column] || row[column] === 0);
  const used = table[0].map((_, column) => isUsed(column));
  return table.map((row) => row.filter((_, column) => used[column]));
}
