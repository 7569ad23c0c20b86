// Saving a drawing as SVG or PNG, and its data as CSV.

import { box, button, download, make, shape } from "topoi/dom.js";

const STYLES = ["fill", "fill-opacity", "stroke", "stroke-width", "opacity", "paint-order", "font-size", "font-weight"];
const MARGIN = 12;
const TITLE = 28;
const SHARPNESS = 2;

export function saveMenu(drawing, title, table) {
  const name = title
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 60)
    .toLowerCase();
  const saveSvg = () => download(`${name}.svg`, asSvg(drawing, title, asCsv(table())), "image/svg+xml");
  const savePng = async () => download(`${name}.png`, await asPng(asSvg(drawing, title, "")), "image/png");
  const saveCsv = () => download(`${name}.csv`, `\ufeff${asCsv(table())}`, "text/csv");
  const buttons = box("", button("SVG", saveSvg), button("PNG", savePng), button("Data", saveCsv));
  return make("details", { className: "save" }, make("summary", { ariaLabel: `Save ${title}` }, "Save"), buttons);
}

/** A file that needs no style sheet. It holds its data too. */
function asSvg(drawing, title, csv) {
  const original = drawing.querySelector("svg");
  const copy = original.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  original.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(element);
    for (const name of STYLES) copies[i].setAttribute(name, style.getPropertyValue(name));
    for (const name of ["class", "style", "href"]) copies[i].removeAttribute(name);
  });
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
  const size = { width: drawing.clientWidth, height: drawing.clientHeight };
  const canvas = drawing.querySelector("canvas");
  const whole = { width: size.width + 2 * MARGIN, height: size.height + TITLE + 2 * MARGIN };
  const svg = shape(
    "svg",
    { ...whole, "font-family": fontFamily },
    shape("metadata", {}, csv),
    shape("rect", { ...whole, fill: backgroundColor }),
    shape("text", { x: MARGIN, y: MARGIN + 14, fill: color, "font-size": 15, "font-weight": 700 }, title),
    shape(
      "g",
      { transform: `translate(${MARGIN} ${MARGIN + TITLE})` },
      canvas && shape("image", { ...size, href: canvas.toDataURL() }),
      copy,
    ),
  );
  // XML has no way to write control codes.
  return new XMLSerializer().serializeToString(svg).replace(/(?![\t\r\n])\p{Cc}/gu, "\ufffd");
}

async function asPng(svg) {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` });
  await image.decode();
  const canvas = make("canvas", { width: SHARPNESS * image.width, height: SHARPNESS * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

const asCsv = (rows) => rows.map((row) => `${row.map(asCell).join(",")}\r\n`).join("");

/** An apostrophe goes before any text that a spreadsheet would run as a formula. */
function asCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^(?!-[0-9.]+$)\s*[=+@-]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}
