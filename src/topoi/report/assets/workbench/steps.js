// The history, refitting, and the downloads.

import { go } from "topoi/address.js";
import { box, button, download, field, form, heading, make, note, quiet, subheading } from "topoi/dom.js";
import { study } from "topoi/page_state.js";
import { move, work } from "topoi/workbench/connection.js";
import { submit, take } from "topoi/workbench/editing.js";
import { ask } from "topoi/workbench/server.js";

const DOWNLOADS = [
  ["Workbook", "documents.xlsx", "Your rows with their topics, and a summary"],
  ["Report", "report.html", "This page as one file, with the documents"],
  ["Model", "model.topoi", "For topoi apply, and for Python"],
  ["Script", "steps.py", "Python that repeats these steps"],
];

export function steps() {
  const side = [subheading("Refit"), refitting(), subheading("Download"), DOWNLOADS.map(downloading)];
  return [
    heading("Steps"),
    note(`Each is saved at once, in ${study.workbench.folder}. A new step takes the place of those that were undone.`),
    box("columns", box("", subheading("History"), history()), box("", side)),
  ];
}

function history() {
  const { steps, position } = study.workbench;
  const items = steps.map((description, number) => {
    if (number === position) return make("li", { ariaCurrent: "step" }, make("b", {}, description));
    const moveHere = () => move("Moving", number);
    const isUndone = number > position;
    return make(
      "li",
      {},
      isUndone ? quiet(`${description} (undone)`) : description,
      " ",
      button(isUndone ? "Redo" : "Go back", moveHere),
    );
  });
  return make("ol", { id: "history" }, items);
}

function refitting() {
  const count = (id, min, value) => make("input", { id, type: "number", min, max: 65535, required: true, value });
  const more = count("more-topics", 0, 0);
  const total = count("n-topics", 1, study.data.topics.length);
  const run = (action, input) => () => take({ action, number: input.valueAsNumber }, () => go("#overview"));
  return [
    study.workbench.can_reshape && [
      box("controls", form(run("refit", more), field("New topics", more), submit("Refit", "refit"))),
      note("The present topics go on, with their numbers and names, and learn from any codes."),
    ],
    box("controls", form(run("afresh", total), field("Number of topics", total), submit("Fit afresh", "afresh"))),
    note("Topics that you named, coded, seeded or set aside stay. The others are found again."),
  ];
}

function downloading([label, file, description]) {
  const fetchIt = async () => {
    const response = await ask("download", { file });
    const wasCancelled = response.headers.get("content-type") === "application/json";
    return wasCancelled ? response.json() : { content: await response.blob() };
  };
  const save = ({ content }) => download(file, content, "application/octet-stream");
  const control = button(label, () => work(`Writing ${file}`, fetchIt, save));
  return make("p", {}, control, " ", quiet(description));
}
