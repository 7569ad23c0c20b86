// One document or passage, whole, between its neighbours.

import { changed, go, to } from "topoi/address.js";
import { box, definitions, field, heading, link, make, menu, note, subheading } from "topoi/dom.js";
import { find } from "topoi/filtering.js";
import { counted, whole } from "topoi/numbers.js";
import { largestOf, study } from "topoi/page_state.js";
import { marked } from "topoi/passages.js";
import { topicList } from "topoi/topic_labels.js";
import { PAGE } from "topoi/views/documents.js";
import { codeMenu } from "topoi/workbench/editing.js";

const TINTS = { "": "tinted by topic", numbers: "tinted and numbered", none: "plain" };

export async function reader({ settings }) {
  const { catalogue, texts } = study;
  const row = catalogue.ids.indexOf(settings.id);
  if (row < 0) return [heading("No such document"), note(`This page holds none with the id ${settings.id}.`)];
  const rows = [row - 1, row, row + 1].filter((other) => catalogue.runs[other] === catalogue.runs[row]);
  const [records, found] = await Promise.all([texts.read(rows), find(settings)]);
  const { text, fields } = records[rows.indexOf(row)];
  const query = settings.within === "columns" ? "" : settings.q;
  const addressOf = (other) => changed({ id: catalogue.ids[other], y: null });

  const neighbour = (other, label) => {
    if (!rows.includes(other)) return null;
    const passage = marked(records[rows.indexOf(other)].text.trim(), other, { query, tinting: false });
    return box(
      "neighbour",
      link(addressOf(other), label),
      make("p", { className: "text", dir: "auto" }, make("span", {}, passage)),
    );
  };
  const className = `text whole${settings.tint === "numbers" ? " numbered" : ""}`;
  const pieces = marked(text.trim(), row, { query, tinting: settings.tint !== "none" });
  const own = text.trim() ? make("p", { id: "text", className, dir: "auto" }, pieces) : note("It has no text.");
  const tints = menu("tint", Object.entries(TINTS), settings.tint ?? "", (tint) => go(changed({ tint })));
  return [
    heading(catalogue.ids[row]),
    placeInList(found.rows, row, settings, addressOf),
    box(
      "columns with-aside",
      box("", neighbour(row - 1, "The passage before"), own, neighbour(row + 1, "The passage after")),
      box(
        "",
        subheading("Its topics"),
        topicList(largestOf(catalogue.shares, row)),
        box("controls", field("Words", tints), study.workbench && codeMenu(row)),
        subheading("About it"),
        definitions(factsOf(row, fields)),
      ),
    ),
  ];
}

function placeInList(rows, row, settings, addressOf) {
  const place = rows.indexOf(row);
  const page = Math.floor(place / PAGE) + 1;
  const list = to("documents", { ...settings, id: null, y: null, page: page > 1 ? page : null });
  const count = counted(rows.length, study.catalogue.unit);
  const step = (id, label, other) => make("a", { id, href: addressOf(rows[other]) }, label);
  return box(
    "pager",
    link(list, place < 0 ? `The list of ${count}` : `${whole(place + 1)} of ${count}`),
    place > 0 && step("previous", "← Previous", place - 1),
    place >= 0 && place + 1 < rows.length && step("next", "Next →", place + 1),
  );
}

function factsOf(row, values) {
  const { fields, lengths, novelty, coded, topic } = study.catalogue;
  return [
    ...fields.map((name, i) => [name, values[i]]),
    ["words after cleaning", whole(lengths[row])],
    ["novelty", novelty[row] >= 0 && (novelty[row] / 1000).toFixed(2)],
    ["coded by hand as", coded.includes(row) && study.data.topics[topic[row]].name],
  ].filter(([, value]) => value);
}
