// Where topics and documents lie on the map.
// Each topic is a disc. Its clearest documents are in the middle, and the others lie towards their other topics.

import { extentOf } from "topoi/charts/scales.js";
import { largestOf, remembered, shareOf, study } from "topoi/page_state.js";

const COVERED = 0.75; // The discs' area, against that of the unit square that they start in.
const GAP = 1.06;
const MOST_PAIRS = 3e7; // Compared in all, while discs are pushed apart.
const GOLDEN = 0.6180339887;
const CLEAR_LEANING = 0.3; // With this share of other topics, a document's side is as sure as it gets.

export const layout = remembered(() => {
  const discs = discsOf(study.data.topics);
  return { discs, points: pointsOf(discs) };
});

function discsOf(topics) {
  const sizes = topics.map(({ n_rows, share }) => (n_rows ?? 1000 * share) + 1);
  const total = sizes.reduce((sum, size) => sum + size);
  const [least, most] = extentOf(topics.flatMap(({ place }) => place));
  const discs = topics.map(({ place: [x, y] }, topic) => ({
    topic,
    // Topics in the very same place need a direction in which to part.
    x: x / (most - least) + 1e-3 * Math.cos(topic),
    y: y / (most - least) + 1e-3 * Math.sin(topic),
    radius: Math.sqrt((COVERED * sizes[topic]) / total / Math.PI),
  }));
  const nRounds = Math.min(300, MOST_PAIRS / discs.length ** 2);
  for (let round = 0; round < nRounds; round++) {
    const pull = round < 0.8 * nRounds ? 0.99 : 1;
    for (const disc of discs) Object.assign(disc, { x: pull * disc.x, y: pull * disc.y });
    discs.forEach((disc, i) => {
      for (let j = 0; j < i; j++) pushApart(disc, discs[j]);
    });
  }
  return discs;
}

function pushApart(a, b) {
  const [dx, dy] = [a.x - b.x, a.y - b.y];
  const distance = Math.sqrt(dx * dx + dy * dy);
  const overlap = GAP * (a.radius + b.radius) - distance;
  if (overlap <= 0) return;
  const step = overlap / distance / 2;
  a.x += step * dx;
  a.y += step * dy;
  b.x -= step * dx;
  b.y -= step * dy;
}

/** For each topic, the rows of its documents and their places. */
function pointsOf(discs) {
  const members = discs.map(() => []);
  study.catalogue?.topic.forEach((topic, row) => {
    members[topic]?.push({ row, share: shareOf(row, topic) });
  });
  return discs.map((disc) => {
    const rows = Int32Array.from(
      members[disc.topic].sort((a, b) => b.share - a.share),
      ({ row }) => row,
    );
    const xs = new Float32Array(rows.length);
    const ys = new Float32Array(rows.length);
    rows.forEach((row, rank) => {
      const distance = disc.radius * Math.sqrt((rank + 0.5) / rows.length);
      const angle = angleOf(row, rank, disc, discs);
      xs[rank] = disc.x + distance * Math.cos(angle);
      ys[rank] = disc.y + distance * Math.sin(angle);
    });
    return { rows, xs, ys };
  });
}

function angleOf(row, rank, disc, discs) {
  let [x, y] = [0, 0];
  for (const [topic, share] of largestOf(study.catalogue.shares, row)) {
    if (topic === disc.topic) continue;
    const [dx, dy] = [discs[topic].x - disc.x, discs[topic].y - disc.y];
    const distance = Math.sqrt(dx * dx + dy * dy);
    x += (share * dx) / distance;
    y += (share * dy) / distance;
  }
  const sureness = Math.min(Math.sqrt(x * x + y * y) / CLEAR_LEANING, 1);
  const scatter = 2 * Math.PI * (((rank * GOLDEN) % 1) - 0.5);
  return Math.atan2(y, x) + scatter * (1 - 0.5 * sureness);
}
