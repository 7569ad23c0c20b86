// Before there is a model: a file, its cleaning, and the first fit.

import { box, byId, definitions, field, form, heading, make, note, subheading } from "topoi/dom.js";
import { whole } from "topoi/numbers.js";
import { study } from "topoi/page_state.js";
import { change, work } from "topoi/workbench/connection.js";
import { submit } from "topoi/workbench/editing.js";
import { askFor } from "topoi/workbench/server.js";

const LABELS = {
  text: "Text column",
  header: "Header line (0: none)",
  sheet: "Sheet",
  encoding: "Encoding",
  language: "Language code",
  stop_words: "More stop words",
};

export function firstFit() {
  const { folder, file, most_bytes, cleaned, problem, notes } = study.workbench;
  const picker = make("input", { id: "file", type: "file", onchange: () => upload(picker.files[0]) });
  return [
    heading("What are your documents about?"),
    make("p", {}, `Choose a table, a text or a zip of documents, of up to ${whole(most_bytes / 1e6)} MB.`),
    note(`It stays on this machine. The results go to ${folder}.`),
    box("controls", field("File", picker)),
    file && [subheading(`Reading and cleaning ${file}`), cleaningForm()],
    problem && make("p", { className: "error" }, problem),
    notes.map((text) => note(text)),
    cleaned && [fitForm(), inspection(cleaned)],
  ];
}

const options = () => Object.fromEntries(Object.keys(LABELS).map((id) => [id, byId(id).value]));

function upload(file) {
  if (!file) return;
  const { revision, most_bytes } = study.workbench;
  work(`Reading ${file.name}`, async () => {
    if (file.size <= most_bytes) return askFor("upload", file, { name: file.name, revision });
    throw new Error(
      `${file.name} is over ${whole(most_bytes / 1e6)} MB. Use topoi fit, then topoi open on its results.`,
    );
  });
}

function cleaningForm() {
  const fields = Object.entries(LABELS).map(([id, label]) => {
    const placeholder = id === "stop_words" ? "one, or several" : "detected";
    return field(label, make("input", { id, type: "text", size: 14, placeholder, value: study.workbench.options[id] }));
  });
  const clean = () => change("Cleaning", "clean", { options: options() });
  return form(clean, box("controls", fields, submit("Clean again", "clean")));
}

function fitForm() {
  const count = make("input", { id: "n-topics", type: "number", min: 1, max: 65535 });
  const fit = () => change("Fitting", "fit", { options: options(), n_topics: Number(count.value) || null });
  const controls = form(fit, field("Number of topics", count), submit("Find the topics", "fit"));
  return box("panel", box("controls", controls, note("Left blank, topoi finds as many as the documents support.")));
}

function inspection({ facts, samples }) {
  const sample = ([id, before, after]) =>
    make("article", {}, make("h3", {}, id), definitions(Object.entries({ before, after })));
  return [definitions(Object.entries(facts)), samples.length > 0 && [subheading("Samples"), samples.map(sample)]];
}
