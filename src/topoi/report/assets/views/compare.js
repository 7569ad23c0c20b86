// Two topics side by side.

import { changed, go, to } from "topoi/address.js";
import { chart } from "topoi/charts/lines_and_bars.js";
import { box, field, heading, link, make, menu, subheading } from "topoi/dom.js";
import { find, SOME } from "topoi/filtering.js";
import { counted, percent } from "topoi/numbers.js";
import { study, topicIn } from "topoi/page_state.js";
import { cards } from "topoi/passages.js";
import { title, topicLink, topicOptions } from "topoi/topic_labels.js";
import { facts, topWords, wordChart } from "topoi/views/topic_page.js";
import { mergeButton } from "topoi/workbench/editing.js";

const N_TYPICAL = 3;

export async function compare({ settings }) {
  const { topics } = study.data;
  const a = topicIn(settings.a, 0);
  const b = topicIn(settings.b, topics[a].similar[0]?.[0] ?? Number(a === 0));
  const choice = (label, name, topic) =>
    field(
      label,
      menu(name, topicOptions(), topic, (other) => go(changed({ [name]: other }))),
    );
  const [first, second] = [a, b].map((topic) => topics[topic].top_words.split(", "));
  const shared = first.filter((word) => word && second.includes(word));
  const [left, right, inBoth] = await Promise.all([side(a), side(b), study.catalogue && both(a, b)]);
  return [
    heading("Compare"),
    box(
      "controls",
      choice("One topic", "a", a),
      choice("The other", "b", b),
      study.workbench && a !== b && mergeButton(a, b),
    ),
    make("p", {}, `Among the commonest words of both: ${shared.join(", ") || "none"}. `, inBoth),
    box("columns", left, right),
    trends(a, b),
  ];
}

async function side(topic) {
  const { typical } = study.data.topics[topic];
  const quoted = study.catalogue && (await cards(typical.slice(0, N_TYPICAL), { topic }, topic));
  const words = wordChart(topWords(topic), `Words of topic ${topic}`);
  return box("", subheading(topicLink(topic)), facts(topic), words, quoted);
}

async function both(a, b) {
  const settings = { topic: a, how: "partly", also: b };
  const { rows } = await find(settings);
  return [
    `With ${percent(SOME)} or more of each: `,
    link(to("documents", settings), counted(rows.length, study.catalogue.unit)),
    ".",
  ];
}

function trends(a, b) {
  const period = study.catalogue?.period;
  const trendOf = (topic) => period && study.data.topics[topic].charts.find(({ column }) => column === period.column);
  if (!trendOf(a)) return null;
  return chart({
    ...trendOf(a),
    series: [a, b].map((topic) => ({ ...trendOf(topic).series[0], name: title(topic), topic })),
  });
}
