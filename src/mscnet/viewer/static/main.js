// Shows what the address asks for, and follows the run.

import { about, get } from "./api.js";
import { showCohort } from "./cohort.js";
import { byId } from "./dom.js";
import "./drop.js";
import { finishTyping, sendUnsaved } from "./review.js";
import { route } from "./route.js";
import { report } from "./trouble.js";
import { forgetOrder } from "./walk.js";

const POLL_MS = 2000;
let latest = 0, isLoading = false, shownVersion;

// Half of the code, which the first rows should not wait for.
const eyeView = () => import("./eye.js");

function reveal(id) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== id;
  document.body.className = id;
}

async function show() {
  const mine = ++latest, isCurrent = () => mine === latest, image = route().get("image");
  finishTyping();
  document.title = [image, about.name, "mscnet"].filter(Boolean).join(" · ");
  if (!image) forgetOrder();
  document.body.ariaBusy = isLoading = true;
  try {
    if (image) await (await eyeView()).showEye(image, reveal, isCurrent);
    else shownVersion = (await showCohort(reveal, isCurrent)) ?? shownVersion;
    if (isCurrent()) report("view");
  } catch (error) {
    if (isCurrent()) report("view", error.message);
  }
  if (isCurrent()) document.body.ariaBusy = isLoading = false;
}

async function follow() {
  try {
    const { version, finished, trouble } = await get("progress");
    byId("unfinished").hidden = finished;
    report("progress", trouble);
    sendUnsaved();
    if (version !== shownVersion && !isLoading && !route().has("image") && !document.hidden) await show();
  } catch (error) {
    report("progress", error.message);
  }
  setTimeout(follow, POLL_MS);
}

byId("run-name").textContent = about.name;
addEventListener("hashchange", show);
follow();
show().then(eyeView);
