// One eye: everything is loaded first and then shown at once, so findings never lie over the wrong photograph.

import { about, get } from "./api.js";
import * as assets from "./assets.js";
import { byId, painted, say } from "./dom.js";
import "./keys.js";
import { drawLayers, loadLayers } from "./layers.js";
import { drawPanel } from "./panel.js";
import { setProbed } from "./probe.js";
import { allSaved, isUnsaved, showReview } from "./review.js";
import { frame, map, pictureLayer } from "./stage.js";
import { findPlace } from "./walk.js";

const ground = L.layerGroup().addTo(map);

async function load(image) {
  if (isUnsaved(image)) await allSaved();
  const eye = await get("eye", { image });
  const [backdrop, graph, layers] = await Promise.all([assets.backdrop(eye), assets.graph(eye), loadLayers(eye)]);
  const sized = backdrop.photo ?? backdrop.overlay ?? (await assets.mask(eye, "vessels.png"));
  return { eye, ...backdrop, graph, layers, size: sized && [sized.naturalWidth, sized.naturalHeight] };
}

function caveat({ eye: { row, files }, photo, overlay, graph }) {
  const input = about.ofMasks ? "mask" : "photograph";
  if (row.status !== "ok") return photo || overlay ? "" : `This input ${row.status === "failed" ? "failed" : "was skipped"}: ${row.reason}`;
  if (!photo) {
    const instead = overlay ? "This is the saved overlay." : files.length ? "These are the saved masks." : "No picture was saved.";
    return `The ${input} has been moved or changed. ${instead}`;
  }
  if (!files.length) return "This run saved no masks. Run it again with --save all to see the vessels.";
  return graph ? "" : "No segments are saved for this image. Run again with --save all for widths and junctions.";
}

function draw(scene) {
  const { eye, photo, overlay, graph, layers, size } = scene, picture = photo ?? overlay;
  ground.clearLayers();
  drawLayers(eye, []);
  if (size) frame(...size);
  if (picture) ground.addLayer(pictureLayer(picture, "backdrop", { opacity: photo && about.ofMasks ? 0.3 : 1 }));
  if (size) drawLayers(eye, layers);
  byId("stage").classList.toggle("blank", !size);
  say(byId("caveat"), caveat(scene));
  setProbed(eye.row, graph);
  drawPanel(eye);
  showReview(eye.row);
}

export async function showEye(image, reveal, isCurrent) {
  const neighbours = findPlace().catch(() => []);
  const scene = await load(image);
  if (!isCurrent()) return;
  reveal("eye");
  draw(scene);
  fetchAhead(neighbours, isCurrent).catch(() => {}); // a fault shows when that eye is opened
}

async function fetchAhead(neighbours, isCurrent) {
  await painted();
  for (const image of await neighbours) if (isCurrent()) await load(image);
}
