// From values to places, and the round numbers along an axis.

import { rounded } from "topoi/numbers.js";

const asPercent = (share) => `${rounded(100 * share)}%`;

export const FORMATS = {
  share: asPercent,
  difference: asPercent,
  doublings: (doublings) => `${rounded(2 ** Math.abs(doublings), 2)}×`,
  number: (number) => rounded(number, 5),
};

export function extentOf(values) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (least < most) return [least, most];
  return values.length ? [least, least + (Math.abs(least) || 1)] : [0, 1];
}

export const scale =
  ([least, most], from, to) =>
  (value) =>
    from + ((value - least) / (most - least)) * (to - from);

export function ticksOf([least, most], about, leastStep = 0) {
  const rough = (most - least) / Math.max(about, 2);
  const steps = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough)));
  const step = Math.max(
    steps.find((round) => round >= rough),
    leastStep,
  );
  const first = Math.ceil(least / step);
  const count = Math.floor(most / step) - first + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}
