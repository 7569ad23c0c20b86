// A drawing under its title, which follows its width and can be saved.

import { saveMenu } from "topoi/charts/saving.js";
import { box, make, note, shape, subheading } from "topoi/dom.js";

const ruler = make("canvas").getContext("2d");
ruler.font = "12px system-ui, sans-serif";

/** `draw` takes the width and gives shapes. `table` gives the data as rows, the first with their names. */
export function figure({ title, caption, height, draw, table }) {
  const drawing = box("drawing");
  whenSized(drawing, height, (width) => {
    const svg = shape("svg", { width, height, role: "group", "aria-label": title }, draw(width));
    drawing.replaceChildren(svg);
  });
  return framed(drawing, title, caption, table);
}

export function framed(drawing, title, caption, table) {
  const words = make("figcaption", {}, subheading(title), caption && note(caption));
  return make("figure", {}, words, saveMenu(drawing, title, table), drawing);
}

/** The height is set at once, so that the page can be scrolled to its place before anything is drawn. */
export function whenSized(drawing, height, draw) {
  drawing.style.height = `${height}px`;
  new ResizeObserver(() => drawing.clientWidth > 0 && draw(drawing.clientWidth)).observe(drawing);
}

export const widthOf = (text) => ruler.measureText(text).width;

export function fitted(text, width) {
  const letters = [...text.replace(/\s+/g, " ")];
  if (widthOf(letters.join("")) <= width) return letters.join("");
  letters.length = Math.min(letters.length, 200);
  while (letters.length > 1 && widthOf(`${letters.join("")}…`) > width) letters.pop();
  return `${letters.join("")}…`;
}

export function text(x, y, anchor, content, className = "") {
  return shape("text", { x, y, "text-anchor": anchor, "dominant-baseline": "central", class: className }, content);
}

export const rule = (x1, y1, x2, y2, className) => shape("line", { x1, y1, x2, y2, class: className });

/** Shapes with a tooltip, which lead somewhere if there is an address. */
export function pointable(address, description, ...shapes) {
  const tooltip = shape("title", {}, description);
  if (!address) return shape("g", {}, tooltip, shapes);
  return shape("a", { href: address }, tooltip, shapes);
}
