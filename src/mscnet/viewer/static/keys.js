// The keyboard, while one eye is on show.

import { about } from "./api.js";
import { byId } from "./dom.js";
import { toggleLayer } from "./layers.js";
import { setVerdict } from "./review.js";
import { route } from "./route.js";
import { fit, map } from "./stage.js";
import { step } from "./walk.js";

const hideLayers = (hidden) => byId("map").classList.toggle("bare", hidden);

const LOOKING = {
  arrowright: () => step(1),
  arrowdown: () => step(1),
  arrowleft: () => step(-1),
  arrowup: () => step(-1),
  escape: () => byId("back").click(),
  "+": () => map.zoomIn(),
  "=": () => map.zoomIn(),
  "-": () => map.zoomOut(),
  f: fit,
  h: () => hideLayers(true),
};
const REVIEWING = {
  a: () => setVerdict("accepted"),
  x: () => setVerdict("excluded"),
  u: () => setVerdict(""),
  n: () => byId("note").focus(),
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  if (event.target === byId("note")) {
    return (key === "escape" || (key === "enter" && !event.shiftKey)) && (() => event.target.blur());
  }
  // While the next eye loads, a verdict could be meant for either, and a held arrow would pile up work.
  const isLoading = byId("eye-name").textContent !== route().get("image");
  if (isLoading && event.repeat) return () => {};
  const mayReview = !about.takesDrops && !isLoading;
  return LOOKING[key] ?? (/^\d$/.test(key) ? () => toggleLayer(Number(key)) : mayReview && REVIEWING[key]);
}

addEventListener("keydown", (event) => {
  if (byId("eye").hidden || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const type of ["keyup", "blur"]) addEventListener(type, () => hideLayers(false));
