// The map of documents: points on a canvas, under labels in SVG.

import { amend, go, to } from "topoi/address.js";
import { layout } from "topoi/charts/layout.js";
import { extentOf } from "topoi/charts/scales.js";
import { fitted, framed, text, whenSized, widthOf } from "topoi/charts/titled_drawing.js";
import { box, button, fill, make, shape } from "topoi/dom.js";
import { study } from "topoi/page_state.js";
import { cut } from "topoi/passages.js";
import { hue, title } from "topoi/topic_labels.js";

const MOST_ZOOM = 200;
const STEP = 1.6;
const PAN = 60; // Pixels, for an arrow key.
const LINE = 13;
const BOLD = 1.04; // The width of a label, against that of other text.
const LEAST_ROOM = 74;
const LEAST_NUMBERED = 16; // A radius.
const REACH = 9; // Pixels from a point within which it is meant.
const SLIP = 4; // Pixels that a click may move.

/** `at` is the zoom and the centre, as the address has them. */
export function mapFigure(height, at = "", wheelZooms = false) {
  const { discs, points } = layout();
  const canvas = make("canvas");
  const labels = shape("svg", { height, "aria-hidden": true });
  const tip = box("tip");
  const drawing = make("div", { id: "map", className: "drawing map", tabIndex: 0, role: "group" }, canvas, labels, tip);
  drawing.ariaLabel = "Map. Plus and minus zoom, and the arrow keys move it. The overview lists the same topics.";
  const camera = new Camera(discs, height, at);
  const colours = discs.map(({ topic }) => pixelOf(`hsl(${hue(topic)} 60% 52%)`));
  let frame = null;
  let timer;

  function draw() {
    frame = null;
    paint(canvas, points, colours, camera);
    labels.setAttribute("width", camera.width);
    fill(labels, outlines(discs, camera), namesOf(discs, camera));
  }

  function move(change) {
    change();
    if (frame === null) frame = requestAnimationFrame(draw);
    clearTimeout(timer);
    timer = setTimeout(() => drawing.isConnected && amend({ at: String(camera) }), 100);
  }

  const zoomIn = () => move(() => camera.zoomBy(STEP));
  const zoomOut = () => move(() => camera.zoomBy(1 / STEP));
  const reset = () => move(() => camera.reset());
  const zoom = box(
    "zoom",
    button("+", zoomIn, { ariaLabel: "Zoom in" }),
    button("−", zoomOut, { ariaLabel: "Zoom out" }),
  );
  zoom.append(button("All", reset, { ariaLabel: "Show all" }));
  drawing.append(zoom);
  drawing.onkeydown = (event) => {
    const pan = (x, y) => () => move(() => camera.panBy(PAN * x, PAN * y));
    const arrows = { ArrowLeft: pan(1, 0), ArrowRight: pan(-1, 0), ArrowUp: pan(0, 1), ArrowDown: pan(0, -1) };
    const action = { "+": zoomIn, "=": zoomIn, "-": zoomOut, ...arrows }[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  };
  labels.onwheel = (event) => {
    if (!wheelZooms && !event.ctrlKey) return;
    event.preventDefault();
    move(() => camera.zoomBy(2 ** (-Math.sign(event.deltaY) / 3), pointerOn(labels, event)));
  };
  followPointer(labels, tip, camera, move);
  whenSized(drawing, height, (width) => {
    camera.width = width;
    draw();
  });
  const unit = study.catalogue?.unit;
  const caption = unit
    ? `A dot is a ${unit}: clear ones in the middle of their topic, mixed ones towards their others. Like topics are close.`
    : "Topics with like words are close. Area follows share.";
  return framed(drawing, unit ? `Map of the ${unit}s` : "Map of the topics", caption, () => tableOf(discs, points));
}

class Camera {
  constructor(discs, height, at) {
    this.width = 0;
    this.height = height;
    this.extents = ["x", "y"].map((axis) => extentOf(discs.flatMap((d) => [d[axis] - d.radius, d[axis] + d.radius])));
    this.reset();
    const [zoom, x, y] = at.split(",").map(Number);
    if (zoom >= 1 && zoom <= MOST_ZOOM && Number.isFinite(x + y)) Object.assign(this, { zoom, x, y });
  }

  reset() {
    this.zoom = 1;
    [this.x, this.y] = this.extents.map(([least, most]) => (least + most) / 2);
  }

  /** Pixels for each unit of the layout. */
  get scale() {
    const [across, down] = this.extents.map(([least, most]) => most - least);
    return 0.96 * this.zoom * Math.min(this.width / across, this.height / down);
  }

  onScreen({ x, y }) {
    return { x: (x - this.x) * this.scale + this.width / 2, y: (y - this.y) * this.scale + this.height / 2 };
  }

  inLayout({ x, y }) {
    return { x: (x - this.width / 2) / this.scale + this.x, y: (y - this.height / 2) / this.scale + this.y };
  }

  panBy(x, y) {
    this.x -= x / this.scale;
    this.y -= y / this.scale;
  }

  zoomBy(factor, fixed = { x: this.width / 2, y: this.height / 2 }) {
    const place = this.inLayout(fixed);
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM);
    const moved = this.onScreen(place);
    this.panBy(fixed.x - moved.x, fixed.y - moved.y);
  }

  toString() {
    return `${this.zoom.toFixed(2)},${this.x.toFixed(4)},${this.y.toFixed(4)}`;
  }
}

/** Pixels are written directly, which is many times faster than a shape for each point. */
function paint(canvas, points, colours, camera) {
  const ratio = Math.min(devicePixelRatio, 2);
  const [width, height] = [camera.width, camera.height].map((length) => Math.max(Math.round(ratio * length), 1));
  Object.assign(canvas, { width, height });
  Object.assign(canvas.style, { width: `${camera.width}px`, height: `${camera.height}px` });
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const spacing = camera.scale / Math.sqrt(study.catalogue?.ids.length ?? 1);
  const size = Math.max(Math.round(ratio * Math.min(0.55 * spacing, 8)), 1);
  const dot = offsetsOfDot(size, width);
  const scale = ratio * camera.scale;
  const origin = camera.onScreen({ x: 0, y: 0 });
  points.forEach(({ xs, ys }, topic) => {
    for (let i = 0; i < xs.length; i++) {
      const x = Math.round(ratio * origin.x + scale * xs[i] - size / 2);
      const y = Math.round(ratio * origin.y + scale * ys[i] - size / 2);
      if (x < 0 || y < 0 || x + size > width || y + size > height) continue;
      for (const offset of dot) pixels[y * width + x + offset] = colours[topic];
    }
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function offsetsOfDot(size, width) {
  const cells = Array.from({ length: size * size }, (_, i) => [i % size, Math.floor(i / size)]);
  const inside = cells.filter(([x, y]) => Math.hypot(x + 0.5 - size / 2, y + 0.5 - size / 2) <= size / 2);
  return inside.map(([x, y]) => y * width + x);
}

const palette = make("canvas").getContext("2d", { willReadFrequently: true });

function pixelOf(colour) {
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  return new Uint32Array(palette.getImageData(0, 0, 1, 1).data.buffer)[0];
}

function outlines(discs, camera) {
  return discs.map((disc) => {
    const { x, y } = camera.onScreen(disc);
    const colour = { fill: `hsl(${hue(disc.topic)} 60% 52%)`, "fill-opacity": study.catalogue ? 0.1 : 0.3 };
    return shape("circle", { cx: x, cy: y, r: disc.radius * camera.scale, "data-topic": disc.topic, ...colour });
  });
}

/** Larger topics are named first. A name that would cover another is cut to its number, or waits for a closer look. */
function namesOf(discs, camera) {
  const taken = [];
  const within = (value, margin, length) => Math.min(Math.max(value, margin), length - margin);
  const touch = (a, b) => Math.abs(a.x - b.x) < a.across + b.across && Math.abs(a.y - b.y) < a.down + b.down;

  function placed(disc, lines) {
    const centre = camera.onScreen(disc);
    const across = (BOLD * Math.max(...lines.map(widthOf))) / 2 + 1;
    const down = (LINE * lines.length) / 2 + 3;
    const place = { x: within(centre.x, across, camera.width), y: within(centre.y, down, camera.height), across, down };
    const isInView = Math.hypot(place.x - centre.x, place.y - centre.y) <= disc.radius * camera.scale;
    if (!isInView || taken.some((other) => touch(place, other))) return null;
    taken.push(place);
    const labels = lines.map((line, i) =>
      text(place.x, place.y + LINE * (i + 0.5 - lines.length / 2), "middle", line, "label"),
    );
    for (const label of labels) label.dataset.topic = disc.topic;
    return labels;
  }

  const bySize = [...discs].sort((a, b) => b.radius - a.radius);
  return bySize.map((disc) => {
    const room = Math.max(1.9 * disc.radius * camera.scale, LEAST_ROOM);
    const name = placed(disc, inTwoLines(study.data.topics[disc.topic].name, room));
    return name ?? (disc.radius * camera.scale > LEAST_NUMBERED && placed(disc, [String(disc.topic)]));
  });
}

function inTwoLines(name, room) {
  const words = name.split(/\s+/);
  let n = words.length;
  while (n > 1 && widthOf(words.slice(0, n).join(" ")) > room) n--;
  const lines = [words.slice(0, n), words.slice(n)].map((line) => fitted(line.join(" "), room));
  return lines.filter((line, i) => line || i === 0);
}

function pointerOn(element, event) {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

function followPointer(surface, tip, camera, move) {
  let press = null;
  let pointedAt = null;
  const rowUnder = (event) => (event.target.matches("text") ? null : nearest(pointerOn(surface, event), camera));

  async function explain(row, topic) {
    pointedAt = row;
    if (row === null) return fill(tip, topic && title(topic));
    const [record] = await study.texts.read([row]);
    const start = cut(record.text.slice(0, 1000).replace(/\s+/g, " "), 0, 150);
    if (pointedAt === row) fill(tip, make("b", {}, study.catalogue.ids[row]), ` ${start}`);
  }

  surface.onpointerdown = (event) => {
    press = { x: event.clientX, y: event.clientY, moved: 0, row: rowUnder(event), topic: event.target.dataset.topic };
    surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    if (!press) {
      const row = rowUnder(event);
      if (row === null || row !== pointedAt) explain(row, event.target.dataset.topic);
      return;
    }
    const [x, y] = [event.clientX - press.x, event.clientY - press.y];
    Object.assign(press, { x: event.clientX, y: event.clientY, moved: press.moved + Math.hypot(x, y) });
    if (press.moved > SLIP) move(() => camera.panBy(x, y));
  };
  surface.onpointerup = (event) => {
    const isClick = press?.moved <= SLIP && event.button === 0;
    if (isClick && press.row !== null) go(to("document", { id: study.catalogue.ids[press.row] }));
    else if (isClick && press.topic) go(`#topic/${press.topic}`);
    press = null;
  };
  surface.onpointerleave = surface.onpointercancel = () => {
    press = null;
    explain(null);
  };
}

function nearest(pointer, camera) {
  const { x, y } = camera.inLayout(pointer);
  let best = null;
  let least = (REACH / camera.scale) ** 2;
  for (const { rows, xs, ys } of layout().points) {
    for (let i = 0; i < rows.length; i++) {
      const squared = (xs[i] - x) ** 2 + (ys[i] - y) ** 2;
      if (squared < least) [best, least] = [rows[i], squared];
    }
  }
  return best;
}

function tableOf(discs, points) {
  const short = (number) => Number(number.toFixed(5));
  const { catalogue, data } = study;
  if (!catalogue) {
    const rows = discs.map(({ topic, x, y }) => [topic, data.topics[topic].name, short(x), short(y)]);
    return [["topic", "name", "x", "y"], ...rows];
  }
  const rowsOf = ({ rows, xs, ys }, topic) =>
    [...rows].map((row, i) => [catalogue.ids[row], topic, short(xs[i]), short(ys[i])]);
  return [["id", "topic", "x", "y"], ...points.flatMap(rowsOf)];
}
