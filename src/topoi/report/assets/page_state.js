// What the page is showing. report/page_data.py and report/catalogue.py give the shapes.

export const study = {
  data: null,
  catalogue: null, // A report without excerpts has none.
  texts: null, // They are packed in a report and served in the workbench. Both can `read` and `search`.
  workbench: null, // The workbench's revision and steps.
};

export function redraw() {
  dispatchEvent(new Event("redraw"));
}

/** A function of no arguments that is run once for each state of the model. */
export function remembered(compute) {
  const results = new WeakMap();
  return () => {
    if (!results.has(study.data)) results.set(study.data, compute());
    return results.get(study.data);
  };
}

/** A row's largest topics, as pairs with their shares. */
export function largestOf({ n_each, topics, thousandths }, row) {
  const pairs = [];
  for (let i = row * n_each; i < (row + 1) * n_each && thousandths[i] >= 5; i++) {
    pairs.push([topics[i], thousandths[i] / 1000]);
  }
  return pairs;
}

export function shareOf(row, topic) {
  const { n_each, topics, thousandths } = study.catalogue.shares;
  for (let i = row * n_each; i < (row + 1) * n_each; i++) {
    if (topics[i] === topic) return thousandths[i] / 1000;
  }
  return 0;
}

/** The number of a topic in an address, or the fallback if there is no such topic. */
export function topicIn(text, fallback = null) {
  return /^\d+$/.test(text) && Number(text) < study.data.topics.length ? Number(text) : fallback;
}
