// Building the page. Users' text only ever becomes text nodes and attribute values.

const SVG = "http://www.w3.org/2000/svg";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Children may be nested lists. Those that are null, false or empty are left out. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of present(children)) element.append(child);
  return element;
}

export function shape(tag, attributes = {}, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of present(children)) element.append(child);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...make("div", {}, children).childNodes);
}

export const byId = (id) => document.getElementById(id);
export const box = (className, ...children) => make("div", { className }, children);
export const note = (...children) => make("p", { className: "note" }, children);
export const quiet = (...children) => make("span", { className: "note" }, children);
export const link = (href, ...children) => make("a", { href }, children);
export const heading = (...children) => make("h1", { tabIndex: -1, dir: "auto" }, children);
export const subheading = (text) => make("h2", {}, text);
export const button = (text, onclick, properties) => make("button", { type: "button", onclick, ...properties }, text);
export const field = (label, control) => box("field", make("label", { htmlFor: control.id }, label), control);
export const joined = (items, between) => present(items).flatMap((item, i) => (i ? [between, item] : [item]));

export function definitions(pairs) {
  const entries = pairs.map(([name, value]) => [make("dt", {}, name), make("dd", { dir: "auto" }, value)]);
  return make("dl", {}, entries);
}

/** Options are pairs of a value and its text. */
export function menu(id, options, chosen, choose) {
  const items = options.map(([value, text]) => new Option(text, value, false, String(value) === String(chosen)));
  return make("select", { id, onchange: (event) => choose?.(event.target.value) }, items);
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return make("form", { onsubmit }, children);
}

export function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  make("a", { href, download: name }).click();
}
