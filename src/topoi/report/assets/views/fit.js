// How the fit went, and how to repeat it.

import { chart } from "topoi/charts/lines_and_bars.js";
import { box, definitions, heading, make, note, subheading } from "topoi/dom.js";
import { study } from "topoi/page_state.js";
import { title } from "topoi/topic_labels.js";

export function fit() {
  const { ending, scores, priors, charts, choice, choice_charts, edits, settings } = study.data.fit;
  const drawn = (specs) => specs.map((spec) => chart(spec.has_topics ? named(spec) : spec));
  const asItem = (edit) => make("li", {}, edit);
  const reason = choice && [subheading(choice[0]), make("p", {}, choice[1]), drawn(choice_charts)];
  const facts = [
    subheading("Scores"),
    note("Means over topics, for their ten commonest words in these documents. Higher is better."),
    definitions(scores),
    priors.length > 0 && [
      subheading("Priors"),
      note("In pseudo-counts. Alpha and beta are learned, unless the settings fix them."),
      definitions(priors),
    ],
    edits.length > 0 && [subheading("Edits"), make("ol", {}, edits.map(asItem))],
    subheading(study.catalogue ? "To repeat this run" : "Settings, without their lists of words"),
    definitions(settings.map(([name, value]) => [name, make("code", {}, value)])),
  ];
  return [
    heading("Fit"),
    make("p", {}, ending),
    box("columns", (choice || charts.length > 0) && box("", reason, drawn(charts)), box("", facts)),
  ];
}

const named = (spec) => ({ ...spec, series: spec.series.map((own) => ({ ...own, labels: own.labels.map(title) })) });
