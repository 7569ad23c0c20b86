// Starting the page, and drawing the view that the address names.

import { amend, here, to } from "topoi/address.js";
import { byId, fill, heading, make, note } from "topoi/dom.js";
import { packedTexts, unpack } from "topoi/packed.js";
import { study } from "topoi/page_state.js";
import { restoreNames } from "topoi/saved_names.js";
import { compare } from "topoi/views/compare.js";
import { documents } from "topoi/views/documents.js";
import { fit } from "topoi/views/fit.js";
import { map } from "topoi/views/map.js";
import { overview } from "topoi/views/overview.js";
import { reader } from "topoi/views/reader.js";
import { simplex } from "topoi/views/simplex.js";
import { topic } from "topoi/views/topic_page.js";
import { tree } from "topoi/views/tree.js";
import { connect } from "topoi/workbench/connection.js";
import { start } from "topoi/workbench/start.js";
import { steps } from "topoi/workbench/steps.js";

const PAUSE = 200; // Milliseconds without typing or scrolling.
const main = document.querySelector("main");
let latest = 0; // The number of the last drawing begun,
let finished = 0; // and of the last finished.
let shown = null;

/** By name: the function that draws it, and its place in the menu. */
function views() {
  const { catalogue, data, bench } = study;
  const nTopics = data.topics.length;
  const all = [
    ["overview", overview, "Overview"],
    ["topic", topic, "Topics"],
    ["documents", documents, catalogue ? "Documents" : "Search"],
    catalogue && ["document", reader],
    ["map", map, "Map"],
    nTopics > 2 && ["tree", tree, "Tree"],
    nTopics > 1 && ["compare", compare, "Compare"],
    nTopics > 2 && (catalogue || data.prior) && ["simplex", simplex, "Simplex"],
    ["fit", fit, "Fit"],
    bench && ["steps", steps, "Steps"],
  ];
  return new Map(all.filter(Boolean).map(([name, draw, label]) => [name, { draw, label }]));
}

async function show({ keepsPlace = false } = {}) {
  const number = ++latest;
  const address = here();
  const known = study.data ? views() : new Map([["overview", { draw: start }]]);
  const name = known.has(address.view) ? address.view : "overview";
  main.ariaBusy = "true";
  let content;
  try {
    content = await known.get(name).draw(address);
  } catch (error) {
    console.error(error);
    content = [heading("This view could not be shown"), note(error.message)];
  }
  if (number !== latest) return;

  const focused = document.activeElement.id;
  const top = keepsPlace ? scrollY : Number(address.settings.y ?? 0);
  showMenu(known, name);
  fill(main, content);
  fill(document.querySelector("footer"), study.data?.holds);
  byId("search").hidden = !study.data;
  if (focused !== "query" || !keepsPlace) byId("query").value = address.settings.q ?? "";
  document.title = `${main.querySelector("h1").textContent} · topoi`;
  // A control that was used keeps the focus. Otherwise a reader of the screen hears the new heading.
  const hasStayed = name === shown || focused === "query";
  if (shown) ((hasStayed && byId(focused)) || main.querySelector("h1")).focus({ preventScroll: true });
  scrollTo(0, top);
  if (!keepsPlace && !top) main.querySelector(".whole .hit")?.scrollIntoView({ block: "nearest" });
  main.ariaBusy = "false";
  shown = name;
  finished = number;
}

function showMenu(known, current) {
  const listed = [...known].filter(([, { label }]) => label);
  const isCurrent = (name) => name === current || `${current}s` === name;
  const links = listed.map(([name, { label }]) =>
    make("a", { href: `#${name}`, ariaCurrent: isCurrent(name) ? "page" : null }, label),
  );
  fill(document.querySelector("nav"), links);
}

function search() {
  const q = byId("query").value;
  if (here().view !== "documents") history.pushState(null, "", to("documents", { q }));
  amend({ q, page: null });
  show({ keepsPlace: true }).then(() => scrollTo(0, 0));
}

function rememberScroll() {
  if (finished === latest) amend({ y: Math.round(scrollY) || null });
}

function afterPause(action) {
  let timer;
  addEventListener("hashchange", () => clearTimeout(timer));
  return (event) => {
    clearTimeout(timer);
    timer = setTimeout(action, event.type === "submit" ? 0 : PAUSE);
  };
}

async function open() {
  const data = JSON.parse(byId("data").textContent);
  byId("data").remove();
  if (!data) return connect();
  study.data = data;
  study.catalogue = data.catalogue && (await unpack(data.catalogue));
  study.texts = packedTexts(data.documents);
  restoreNames();
}

history.scrollRestoration = "manual";
await open();
addEventListener("hashchange", () => show());
addEventListener("redraw", () => show({ keepsPlace: true }));
addEventListener("scroll", afterPause(rememberScroll));
for (const leaving of ["click", "change", "beforeunload"]) addEventListener(leaving, rememberScroll, true);
const searchSoon = afterPause(search);
byId("query").oninput = searchSoon;
byId("search").onsubmit = (event) => {
  event.preventDefault();
  searchSoon(event);
};
await show();
