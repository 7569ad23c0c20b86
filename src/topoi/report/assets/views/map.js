import { mapFigure } from "topoi/charts/map.js";
import { heading } from "topoi/dom.js";

export function map({ settings }) {
  const height = Math.max(Math.min(innerHeight - 230, 1.2 * innerWidth), 320);
  return [heading("Map"), mapFigure(Math.round(height), settings.at, true)];
}
