"use strict";
(() => {
  const { model, topics, documents, vocabulary, points, prior, charts, notes } = JSON.parse(byId("data").textContent);
  const N_WORDS = charts.words.data[0].y.length;
  const N_FOUND = 12;
  const IN_TRIANGLE = 0.5;
  const firstNames = topics.map(({ name }) => name);
  const savedTopics = new Set();
  let current = 0;

  // Building the page. Users' text only ever becomes text nodes.

  function byId(id) {
    return document.getElementById(id);
  }

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
  const title = (topic) => `${topic} · ${topics[topic].name}`;
  const topicLink = (topic) => make("a", { href: `#topic/${topic}` }, title(topic));
  const proposal = (topic) => {
    const { name, named_by, description } = topics[topic];
    return named_by && name === firstNames[topic] ? `Named by ${named_by}${description && `: ${description}`}` : "";
  };
  const note = (text) => make("p", { className: "note" }, text);
  const shareList = (pairs, format = percent) =>
    pairs.map(([topic, value]) => make("li", {}, topicLink(topic), make("span", { className: "note" }, format(value))));
  // Plotly reads some tags in its labels.
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  function draw(element, chart, change = () => {}) {
    const copy = structuredClone(chart);
    change(copy.data[0], copy.layout);
    element.style.height = `${copy.layout.height}px`;
    return Plotly.react(element, copy.data, copy.layout, { displayModeBar: false, responsive: true });
  }

  function drawAll(parent, titledCharts) {
    parent.querySelectorAll(".js-plotly-plot").forEach((old) => Plotly.purge(old));
    const holders = titledCharts.map(([heading]) => make("div", { role: "img", ariaLabel: heading || "Chart" }));
    parent.replaceChildren(
      ...titledCharts.flatMap(([heading], i) => (heading ? [make("h2", {}, heading), note(notes[i]), holders[i]] : [holders[i]])),
    );
    titledCharts.forEach(([, chart], i) => draw(holders[i], chart));
  }

  function tinted(text, topic) {
    const mark = make("mark", { title: title(topic) }, text);
    mark.dataset.topic = topic;
    mark.style.setProperty("--hue", (205 + 137.5 * topic) % 360);
    return mark;
  }

  function marked(pieces, isOwn) {
    return pieces.map((piece) => {
      if (typeof piece === "string") return piece;
      const isBackground = piece[1] === null;
      if (isBackground && !isOwn(piece)) return piece[0];
      const mark = isBackground ? make("mark", {}, piece[0]) : tinted(piece[0], piece[1]);
      mark.classList.toggle("own", isOwn(piece));
      return mark;
    });
  }

  function card(number, caption, isOwn) {
    const { id, pieces } = documents[number];
    const heading = make("div", {}, make("a", { href: `#document/${number}` }, id), make("span", { className: "note" }, ` ${caption}`));
    return make("article", {}, heading, make("p", { className: "text", dir: "auto" }, ...marked(pieces, isOwn)));
  }

  function listTopics(select, chosen) {
    select.replaceChildren(...topics.map((_, topic) => new Option(title(topic), topic)));
    select.value = chosen;
  }

  // The views.

  function overview() {
    const rows = topics.map(({ share, top_words, flags }, topic) => {
      const bar = make("div", { className: "bar" });
      bar.style.width = `${(100 * share) / topics[0].share}%`;
      const flag = flags ? [make("span", { className: "flag" }, flags)] : [];
      const about = make("td", {}, topicLink(topic), ...flag, make("div", { className: "note" }, top_words));
      if (proposal(topic)) about.append(make("div", { className: "note" }, proposal(topic)));
      return make("tr", {}, about, make("td", {}, percent(share), bar));
    });
    byId("topic-table").tBodies[0].replaceChildren(...rows);
    draw(byId("map"), charts.map, (trace) => (trace.hovertext = topics.map((_, topic) => escaped(title(topic))))).then((map) => {
      map.removeAllListeners("plotly_click");
      map.on("plotly_click", (event) => (location.hash = `topic/${event.points[0].pointNumber}`));
    });
  }

  function topic(number) {
    current = number in topics ? number : 0;
    const { name, share, flags, npmi, exclusivity, similar, together, typical } = topics[current];
    listTopics(byId("topic-choice"), current);
    byId("topic-name").value = name;
    byId("topic-title").textContent = title(current);
    byId("topic-proposal").textContent = proposal(current);
    const facts = [`${percent(share)} of the topics' words`, `coherence (NPMI) ${npmi.toFixed(2)}`, `exclusivity ${exclusivity.toFixed(2)}`];
    byId("topic-facts").textContent = [...facts, ...(flags ? [`flagged: ${flags}`] : [])].join(" · ");
    words();
    const related = [["With similar words (overlap)", similar], ["In the same documents (correlation)", together]];
    byId("related").replaceChildren(
      ...related.flatMap(([heading, pairs]) => [
        note(heading),
        make("ul", {}, ...(pairs.length ? shareList(pairs, (value) => value.toFixed(2)) : ["none"])),
      ]),
    );
    drawAll(byId("breakdowns"), topics[current].charts);
    const shareIn = (document) => documents[document].shares.find(([other]) => other === current)?.[1] ?? 0;
    byId("typical").replaceChildren(
      ...typical.map((document) => card(document, `${percent(shareIn(document))} this topic`, (piece) => piece[1] === current)),
    );
  }

  function words() {
    const weight = byId("relevance").valueAsNumber;
    const relevance = ([, probability, lift]) => weight * Math.log(probability) + (1 - weight) * Math.log(lift);
    const top = [...topics[current].words].sort((a, b) => relevance(b) - relevance(a)).slice(0, N_WORDS);
    byId("words").ariaLabel = top.map(([word]) => word).join(", ");
    draw(byId("words"), charts.words, (trace) => {
      trace.y = top.map(([word]) => escaped(word));
      trace.x = top.map(([, probability]) => probability);
      trace.name = "";
    });
  }

  function search() {
    const query = byId("query").value.trim().normalize("NFKC").toLowerCase();
    const pieces = documents.flatMap((document) => document.pieces.filter((piece) => typeof piece !== "string"));
    // The excerpts show which of the model's words a typed form belongs to.
    const exact = new Set([query, ...pieces.filter(([text]) => text.toLowerCase() === query).map((piece) => piece[2])]);
    const found = vocabulary
      .filter(([word]) => exact.has(word) || word.toLowerCase().includes(query))
      .sort(([a], [b]) => exact.has(b) - exact.has(a))
      .slice(0, N_FOUND);
    const entries = found.flatMap(([word, shares]) => [make("h3", {}, word), make("ul", {}, ...shareList(shares))]);
    byId("found-words").replaceChildren(...(found.length ? entries : [note("No such word. It may be rare, or a stop word.")]));

    const isHit = (piece) => query !== "" && typeof piece !== "string" && (exact.has(piece[2]) || piece[2].split(" ").includes(query));
    const score = ({ id, pieces }) => pieces.filter(isHit).length + id.toLowerCase().includes(query);
    const hits = documents.map((document, number) => [score(document), number]).filter(([points]) => points > 0);
    const best = hits.sort((a, b) => b[0] - a[0]).map(([, number]) => number);
    const distinct = best.filter((number, i) => i === best.findIndex((other) => documents[other].id === documents[number].id));
    const cards = distinct.slice(0, N_FOUND).map((number) => card(number, "", isHit));
    byId("found-documents").replaceChildren(...(cards.length ? cards : [note("None. topoi explore search looks through all.")]));
  }

  function reader(number) {
    const { id, length, fields, pieces, shares, whole } = documents[number] ?? documents[0];
    byId("document-title").textContent = id;
    const facts = [`${length.toLocaleString("en")} words after cleaning`, ...fields.map((field) => field.join(": "))];
    byId("document-facts").textContent = [...facts, ...(whole ? [] : ["not shown in full"])].join(" · ");
    byId("document-text").replaceChildren(...marked(pieces, () => false));
    byId("document-topics").replaceChildren(
      ...shares.map(([topic, share]) => make("li", {}, topicLink(topic), tinted(percent(share), topic))),
    );
  }

  function simplex() {
    const selects = [...document.querySelectorAll(".corner")];
    selects.forEach((select, i) => listTopics(select, select.value || i));
    const corners = selects.map((select) => Number(select.value));
    const distinct = new Set(corners).size === 3;
    const name = (layout) => [..."abc"].forEach((corner, i) => (layout.ternary[`${corner}axis`].title.text = `topic ${corners[i]}`));
    const inside = points
      .map((shares) => corners.map((corner) => shares.find(([topic]) => topic === corner)?.[1] ?? 0))
      .filter(([a, b, c]) => distinct && a + b + c >= IN_TRIANGLE);
    byId("points-note").textContent = distinct
      ? `${inside.length} of ${points.length} sampled documents are at least half about these. The nearer a corner, the more of its topic.`
      : "Choose three different topics.";
    draw(byId("points"), charts.points, (trace, layout) => {
      [..."abc"].forEach((corner, i) => (trace[corner] = inside.map((shares) => shares[i])));
      name(layout);
    });

    const logDensity = logDensities[prior?.kind];
    const hasPrior = logDensity !== undefined;
    byId("density-note").textContent = hasPrior
      ? "Where the model expects a document before reading it. Darker is likelier, on a log scale."
      : "This model has no prior on shares.";
    byId("density").hidden = !hasPrior || !distinct;
    if (byId("density").hidden) return;
    draw(byId("density"), charts.density, (trace, layout) => {
      trace.marker.color = trace.a.map((a, i) => logDensity(corners, [a, trace.b[i], trace.c[i]].map(Math.log)));
      name(layout);
    });
  }

  const logDensities = { dirichlet: logDirichlet, "logistic normal": logLogisticNormal };

  function logDirichlet(corners, logs) {
    return logs.reduce((sum, log, i) => sum + (prior.alpha[corners[i]] - 1) * log, 0);
  }

  function logLogisticNormal(corners, logs) {
    // A normal distribution, of the first two log-shares less the third.
    const at = (i, j) => prior.covariance[corners[i]][corners[j]];
    const covariance = (i, j) => at(i, j) - at(i, 2) - at(2, j) + at(2, 2);
    const [x, y] = [0, 1].map((i) => logs[i] - logs[2] - prior.mean[corners[i]] + prior.mean[corners[2]]);
    const [xx, xy, yy] = [covariance(0, 0), covariance(0, 1), covariance(1, 1)];
    return -(yy * x * x - 2 * xy * x * y + xx * y * y) / (2 * (xx * yy - xy * xy)) - logs[0] - logs[1] - logs[2];
  }

  function fit() {
    for (const name of ["fit", "choice"]) drawAll(byId(`${name}-charts`), charts[name].map((chart) => ["", chart]));
  }

  // Moving between them.

  const views = new Map(Object.entries({ overview, topic, search, document: reader, simplex, fit }));
  if (!documents.length) views.delete("document");

  function show(event) {
    const [wanted, number] = location.hash.slice(1).split("/");
    const name = views.has(wanted) ? wanted : "overview";
    const arriving = byId(`${name}-view`).hidden;
    for (const section of document.querySelectorAll("section")) section.hidden = section.id !== `${name}-view`;
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash.startsWith(`#${name}`) ? "page" : null;
    views.get(name)(Number(number));
    if (event && (arriving || document.activeElement !== byId("topic-choice"))) {
      (name === "search" ? byId("query") : byId(`${name}-view`).querySelector("h1")).focus();
      scrollTo(0, 0);
    }
  }

  function rename() {
    topics[current].name = byId("topic-name").value;
    byId("topic-title").textContent = byId("topic-choice").options[current].text = title(current);
    byId("topic-proposal").textContent = proposal(current);
    byId("save-names").hidden = false;
    window.onbeforeunload = (event) => event.preventDefault();
  }

  function saveNames() {
    // Only what was renamed here, so that the file cannot undo names given elsewhere.
    const names = {};
    topics.forEach(({ name }, topic) => {
      const isRenamed = name !== firstNames[topic] || savedTopics.has(topic);
      if (!isRenamed || !name.trim()) return;
      names[topic] = name;
      savedTopics.add(topic);
    });
    const file = new Blob([JSON.stringify({ model, names }, null, 1)], { type: "application/json" });
    make("a", { href: URL.createObjectURL(file), download: "topic-names.json" }).click();
    window.onbeforeunload = null;
  }

  addEventListener("hashchange", show);
  byId("topic-choice").onchange = (event) => (location.hash = `topic/${event.target.value}`);
  byId("topic-name").oninput = rename;
  byId("save-names").onclick = saveNames;
  byId("relevance").oninput = words;
  byId("query").oninput = search;
  for (const select of document.querySelectorAll(".corner")) select.onchange = simplex;
  show();
})();
