// Names given in a report. The browser keeps them, and a file carries them to the model.

import { button, byId, download, fill } from "topoi/dom.js";
import { study } from "topoi/page_state.js";

let first = []; // The topics as the file has them.
let given = {}; // By topic: the name, the one that it replaced, and whether a file has had it.

const key = () => `topoi names ${study.data.model}`;

export function restoreNames() {
  first = structuredClone(study.data.topics.map(({ name, named_by }) => ({ name, named_by })));
  load();
  addEventListener("storage", load); // Another tab's names must not be written over.
}

export function rename(topic, name) {
  const wanted = name.trim() || first[topic].name;
  const wasSaved = given[topic]?.wasSaved ?? false;
  given[topic] = { name: wanted, replaced: first[topic].name, wasSaved };
  // The model may have a saved name by now, so going back from it is a change too.
  if (wanted === first[topic].name && !wasSaved) delete given[topic];
  store();
}

function saveFile() {
  const names = Object.fromEntries(Object.entries(given).map(([topic, { name }]) => [topic, name]));
  download("topic-names.json", JSON.stringify({ model: study.data.model, names }, null, 1), "application/json");
  for (const entry of Object.values(given)) entry.wasSaved = true;
  store();
  window.onbeforeunload = null;
}

function load() {
  try {
    const stored = Object.entries(JSON.parse(localStorage.getItem(key())) ?? {});
    // If the file has another name by now, that is the later one.
    given = Object.fromEntries(stored.filter(([topic, { replaced }]) => replaced === first[topic]?.name));
  } catch {
    given = {}; // This browser lets pages keep nothing.
  }
  show();
}

function store() {
  try {
    localStorage.setItem(key(), JSON.stringify(given));
  } catch {
    window.onbeforeunload = (event) => event.preventDefault();
  }
  show();
}

function show() {
  study.data.topics.forEach((topic, number) => {
    topic.name = given[number]?.name ?? first[number].name;
    topic.named_by = topic.name === first[number].name ? first[number].named_by : "";
  });
  const title = "A file for: topoi edit MODEL --names topic-names.json";
  if (!Object.keys(given).length) fill(byId("tools"));
  else if (!byId("save-names")) fill(byId("tools"), button("Save names", saveFile, { id: "save-names", title }));
}
