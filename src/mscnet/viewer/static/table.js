// One page of rows, as a table or as a gallery under the table's head.

import { about } from "./api.js";
import { chipsOf, thumbnailOf, verdictOf } from "./badges.js";
import { byId, el } from "./dom.js";
import { cell, explain, label } from "./format.js";
import { Histogram } from "./histogram.js";
import { go, link, refilter, route } from "./route.js";

const histograms = new Map();
let headed;

function heading(name, text, title, ...below) {
  const onclick = () => refilter({ sort: (route().get("sort") ?? "image") === name ? `-${name}` : name });
  const head = el("th", { scope: "col" }, el("button", { className: "sort", title, onclick }, text), ...below);
  head.dataset.column = name;
  return head;
}

function measurementHeading(column) {
  if (!column.text) histograms.set(column.name, new Histogram(column));
  const head = heading(column.name, label(column.name), explain(column), histograms.get(column.name)?.element);
  head.className = column.text ? "" : "number";
  return head;
}

export function drawHead(columns) {
  const head = byId("table").tHead, names = columns.map(({ name }) => name).join();
  if (names !== headed) {
    headed = names;
    histograms.clear();
    const review = !about.takesDrops && heading("review", "Review", "Sort by verdict");
    head.replaceChildren(el("tr", {}, heading("image", "Image", "Sort by name"), ...columns.map(measurementHeading), review));
  }
  const sort = route().get("sort") ?? "image";
  for (const th of head.rows[0].cells) {
    th.ariaSort = sort === th.dataset.column ? "ascending" : sort === `-${th.dataset.column}` ? "descending" : "none";
  }
}

export function drawHistograms(spreads) {
  for (const [name, histogram] of histograms) histogram.draw(spreads[name]);
}

function nameOf(row) {
  const side = row.laterality && el("span", { className: "muted" }, `${row.laterality} eye`);
  return el("span", { className: "named" },
    el("span", { className: "name" }, row.image),
    el("span", { className: "chips" }, side, ...chipsOf(row)));
}

function tableRow(row, columns) {
  const cells = row.status === "ok"
    ? columns.map((column) => el("td", { className: column.text ? "" : "number" }, cell(row[column.name], column)))
    : columns.slice(0, 1).map(() => el("td", { colSpan: columns.length, className: "reason" }, row.reason));
  const note = row.review_note && el("span", { className: "note", title: row.review_note }, row.review_note);
  const onclick = (event) => event.target.closest("a") || go({ image: row.image });
  return el("tr", { className: row.review ?? "", onclick },
    el("td", {}, el("a", { href: link({ image: row.image }) }, thumbnailOf(row), nameOf(row))),
    ...cells,
    !about.takesDrops && el("td", { className: "verdict" }, verdictOf(row), note));
}

function card(row, columns) {
  const sorted = columns.find(({ name }) => name === route().get("sort")?.replace(/^-/, "")) ?? columns[0];
  const figure = row.status !== "ok" ? row.reason : sorted && `${label(sorted.name)} ${cell(row[sorted.name], sorted)}`;
  return el("a", { className: `card ${row.review ?? ""}`, href: link({ image: row.image }) },
    thumbnailOf(row), verdictOf(row), nameOf(row), el("span", { className: "muted" }, figure));
}

export function drawRows(rows, columns, asGallery) {
  byId("table").tBodies[0].replaceChildren(...(asGallery ? [] : rows.map((row) => tableRow(row, columns))));
  byId("gallery").replaceChildren(...(asGallery ? rows.map((row) => card(row, columns)) : []));
}
