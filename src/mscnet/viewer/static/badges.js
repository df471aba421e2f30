// What a row shows of itself wherever it appears.

import { url } from "./api.js";
import { chip, el } from "./dom.js";
import { flagsOf, spaced } from "./format.js";

export function chipsOf(row) {
  const status = row.status === "ok" ? [] : [chip(row.status, row.status)];
  return [...status, ...flagsOf(row).map((flag) => chip(spaced(flag), "warn"))];
}

export const verdictOf = (row) => row.review && chip(row.review, row.review);

const kept = new Map();
const MOST_KEPT = 200;

/** Thumbnails are reused, so that they do not blink when a run that is going on adds rows. */
export function thumbnailOf({ image, revision }) {
  const src = url("thumbnail", { image, revision });
  const picture = () => el("img", { loading: "lazy", fetchPriority: "low", alt: "", src, onerror: (event) => event.target.remove() });
  const frame = kept.get(src) ?? el("span", { className: "thumbnail" }, picture());
  kept.delete(src);
  kept.set(src, frame);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return frame;
}
