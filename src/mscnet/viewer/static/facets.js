// The filters beside the table, and the chips that say which are on.

import { about } from "./api.js";
import { byId, el } from "./dom.js";
import { count, label, spaced } from "./format.js";
import { clearFilters, refilter, route, without } from "./route.js";

const TITLES = {
  status: "Status",
  review: "Review",
  flags: "Flags",
  cause: "Failed or skipped because",
  laterality: "Eye",
  centring: "Centred on",
};
const EMPTY = { flags: "no flags", laterality: "unknown", centring: "unknown" };
const MOST_TAGS = 30;

const hasColumn = (name) => about.columns.some((column) => column.name === name);
export const facetColumns = Object.keys(TITLES).filter(
  (name) => hasColumn(name) || name === "cause" || (name === "review" && !about.takesDrops),
);

const wording = (name, tag) => (tag === "" ? (EMPTY[name] ?? "empty") : name === "flags" ? spaced(tag) : tag);

function option(name, tag, rows) {
  const term = `${name}:${tag}`;
  const toggle = (kind, opposite, className, properties, ...content) => {
    const on = route().getAll(kind).includes(term);
    const onclick = () => refilter({ [kind]: [...without(kind, term), !on && term], [opposite]: without(opposite, term) });
    return el("button", { id: `${kind}=${term}`, className, ariaPressed: on, onclick, ...properties }, ...content);
  };
  const text = wording(name, tag), kind = name === "status" || name === "review" ? `dot ${tag}` : "";
  return el("div", { className: rows ? "option" : "option none" },
    toggle("is", "not", "only", {}, el("span", { className: kind }, text), el("span", { className: "rows" }, count(rows))),
    toggle("not", "is", "hide", { title: "Hide these", ariaLabel: `Hide ${text}` }, "⊘"));
}

export function drawFacets(counts) {
  const focused = document.activeElement.id;
  const sections = facetColumns.flatMap((name) => {
    const tags = counts[name].filter(([tag]) => tag || (name in EMPTY && counts[name].length > 1));
    const options = tags.slice(0, MOST_TAGS).map(([tag, rows]) => option(name, tag, rows));
    return tags.length ? [el("section", {}, el("h2", {}, TITLES[name]), ...options)] : [];
  });
  byId("facets").replaceChildren(...sections);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function describe(kind, term) {
  if (kind === "search") return `“${term}”`;
  const [name, ...rest] = term.split(":");
  if (kind !== "range") return (kind === "not" ? "not " : "") + wording(name, rest.join(":"));
  const [low, high] = rest;
  return `${label(name)} ${low && high ? `${low} to ${high}` : low ? `≥ ${low}` : `≤ ${high}`}`;
}

export function drawActiveFilters() {
  const chips = ["search", "is", "not", "range"].flatMap((kind) => route().getAll(kind).map((term) => el(
    "button",
    { className: "chip filter", title: "Remove this filter", onclick: () => refilter({ [kind]: without(kind, term) }) },
    describe(kind, term),
  )));
  if (chips.length > 1) chips.push(el("button", { className: "plain", onclick: clearFilters }, "Clear all"));
  byId("active").replaceChildren(...chips);
  if (document.activeElement !== byId("search")) byId("search").value = route().get("search") ?? "";
}

byId("search").oninput = (event) => refilter({ search: event.target.value }, { replace: route().has("search") });
