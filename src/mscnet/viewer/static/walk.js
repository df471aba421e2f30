// Stepping from eye to eye. The order is fixed on leaving the table, so a verdict never moves an eye out of reach.

import { about, get } from "./api.js";
import { byId } from "./dom.js";
import { count } from "./format.js";
import { go, link, route, selection } from "./route.js";

let order = [], orderedBy = null, ordering;

export function forgetOrder() {
  orderedBy = null;
}

const place = () => order.indexOf(route().get("image"));

/** Gives the neighbours of the eye in the address, the next one first. */
export async function findPlace() {
  const chosen = selection(), key = JSON.stringify(chosen);
  if (key !== orderedBy) {
    [order, orderedBy] = [[], key];
    drawPlace();
    ordering = get("order", chosen).then((images) => {
      if (key === orderedBy) order = images;
    });
    ordering.catch(forgetOrder);
  }
  await ordering;
  drawPlace();
  return place() < 0 ? [] : [order[place() + 1], order[place() - 1]].filter(Boolean);
}

function drawPlace() {
  const here = place();
  byId("place").textContent = here < 0 ? "–" : `${count(here + 1)} of ${count(order.length)}`;
  byId("previous").disabled = here <= 0;
  byId("next").disabled = here < 0 || here === order.length - 1;
  byId("back").href = link(here < 0 ? { image: null } : { image: null, page: Math.floor(here / about.pageRows) });
}

export async function step(by) {
  await ordering;
  const image = place() >= 0 && order[place() + by];
  if (image) go({ image }, { replace: true });
}

byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
