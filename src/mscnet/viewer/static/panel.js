// One eye's name, flags, measurements and files.

import { url } from "./api.js";
import { chipsOf } from "./badges.js";
import { columnsByName, measurements, shownColumns } from "./columns.js";
import { byId, chip, el, say } from "./dom.js";
import { cell, explain, label } from "./format.js";

const listed = (columns, row) => columns.flatMap((column) => [
  el("dt", { title: explain(column) }, label(column.name)),
  el("dd", {}, cell(row[column.name], column)),
]);

/** Micrometres are shown beside pixels wherever the scale is known. */
function withMicrometres(column, row) {
  const twin = columnsByName.get(column.name.replace(/_px$/, "_um"));
  return twin && row[twin.name] !== null ? [column, twin] : [column];
}

export function drawPanel({ row, files }) {
  byId("eye-name").textContent = row.image;
  const facts = [row.laterality && `${row.laterality} eye`, row.centring && `${row.centring}-centred`].filter(Boolean);
  byId("eye-chips").replaceChildren(...facts.map((fact) => chip(fact)), ...chipsOf(row));
  say(byId("eye-reason"), row.status === "ok" && row.reason ? `Some cells are empty: ${row.reason}` : row.reason);

  byId("measurement-section").hidden = row.status !== "ok";
  const headlines = new Set(shownColumns().flatMap((column) => withMicrometres(column, row)));
  byId("headlines").replaceChildren(...listed([...headlines], row));
  byId("everything").lastChild.replaceChildren(...listed(measurements, row));
  byId("eye-files").hidden = !files.length;
  byId("eye-files").lastChild.replaceChildren(
    ...files.map((name) => el("a", { href: url("file", { image: row.image, name }), download: name }, name)),
  );
}
