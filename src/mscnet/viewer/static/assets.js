// An eye's pictures and vessel graph. The last few are kept decoded, so that its neighbours can be fetched ahead.

import { get, url } from "./api.js";

const MOST_KEPT = 16;
const kept = new Map();

function remembered(key, load) {
  const asset = kept.get(key) ?? load().catch(() => void kept.delete(key));
  kept.delete(key);
  kept.set(key, asset);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return asset;
}

function picture(endpoint, { image, revision }, query = {}) {
  const src = url(endpoint, { image, revision, ...query });
  return remembered(src, async () => {
    const element = Object.assign(new Image(), { src });
    await new Promise((onload, onerror) => Object.assign(element, { onload, onerror }));
    await element.decode().catch(() => {}); // a picture too large to keep decoded can still be shown
    return element;
  });
}

// Each of these gives undefined for what the eye lacks, or what cannot be read.

export const mask = (eye, name) => (eye.files.includes(name) ? picture("mask", eye.row, { name }) : undefined);

export function graph({ files, row: { image, revision } }) {
  const query = { image, revision, name: "segments.geojson" };
  return files.includes(query.name) ? remembered(url("file", query), () => get("file", query)) : undefined;
}

/** The photograph, or the saved overlay where that is gone. */
export async function backdrop(eye) {
  const photo = eye.hasSource ? await picture("photo", eye.row) : undefined;
  const useOverlay = !photo && eye.files.includes("overlay.jpg");
  return { photo, overlay: useOverlay ? await picture("file", eye.row, { name: "overlay.jpg" }) : undefined };
}
