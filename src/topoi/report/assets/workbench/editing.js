// The controls that change the model. workbench/steps.py says what each action does.

import { go, to } from "topoi/address.js";
import { box, button, field, form, make, menu, note } from "topoi/dom.js";
import { study } from "topoi/page_state.js";
import { topicOptions } from "topoi/topic_labels.js";
import { change } from "topoi/workbench/connection.js";

export const take = (step, then) => change("Working", "step", { step }, then);
export const submit = (label, id) => make("button", { id, type: "submit" }, label);

const isAside = (topic) => study.data.topics[topic].flags === "set aside";
const textInput = (id, value = "") => make("input", { id, type: "text", dir: "auto", required: true, value });
const merge = (topic, other) => take({ action: "merge", topic, number: other }, (done) => go(`#topic/${done.topic}`));

export function renameForm(topic) {
  const name = textInput("topic-name", study.data.topics[topic].name);
  return form(
    () => take({ action: "rename", topic, text: name.value }),
    field("Name", name),
    submit("Rename", "rename"),
  );
}

export function editPanel(topic) {
  const { topics } = study.data;
  const parts = make("input", { id: "parts", type: "number", min: 2, max: 100, required: true, value: 2 });
  const showParts = () => go(to("compare", { a: topic, b: topics.length }));
  const split = () => take({ action: "split", topic, number: parts.valueAsNumber }, showParts);
  const others = topicOptions().filter(([other]) => other !== topic);
  const nearestInUse = topics[topic].similar.find(([other]) => !isAside(other));
  const partner = menu("partner", others, nearestInUse?.[0]);
  const withWords = (action, label, verb) => {
    const words = Object.assign(textInput(action), { placeholder: "one, or several" });
    return form(() => take({ action, topic, text: words.value }), field(label, words), submit(verb, `${action}-words`));
  };
  const aside = isAside(topic)
    ? button("Bring the topic back", () => take({ action: "bring back", topic }), { id: "bring-back" })
    : button("Set the topic aside", () => take({ action: "set aside", topic }), { id: "set-aside" });
  const why = "This model's topics are directions, so they cannot be split, merged or refitted.";
  if (!study.workbench.can_reshape) return box("panel", box("controls", aside, note(why)));
  const controls = box(
    "controls",
    form(split, field("Parts", parts), submit("Split", "split")),
    others.length > 0 &&
      form(() => merge(topic, Number(partner.value)), field("Merge with", partner), submit("Merge", "merge")),
    withWords("seed", "Seed word for it", "Add"),
    withWords("drop", "Word to drop everywhere", "Drop"),
    aside,
  );
  return box("panel", controls);
}

export const mergeButton = (topic, other) =>
  study.workbench.can_reshape && button("Merge these two", () => merge(topic, other));

export function codeMenu(row) {
  const { coded, topic } = study.catalogue;
  const present = coded.includes(row) ? String(topic[row]) : "";
  const code = menu("code", [["", "not coded"], ...topicOptions()], present, (value) => {
    control.disabled = value === present;
  });
  const control = Object.assign(submit("Code", "save-code"), { disabled: true });
  const save = () => take({ action: "code", number: row, topic: code.value === "" ? null : Number(code.value) });
  return form(save, field("Code it as", code), control);
}
