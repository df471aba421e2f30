// Numbers and names as people read them.

const WORDS = { crae: "CRAE", crve: "CRVE", avr: "AVR", b: "B", c: "C", hubbard: "Hubbard", um: "µm", laterality: "eye" };
const UNITS = { px: "px", dd: "DD", um: "µm", deg: "°" };
const FOUR_DIGITS = new Intl.NumberFormat("en", { minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
const THREE_DIGITS = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

export const count = (number) => number.toLocaleString("en");

export function cell(value, column = {}) {
  if (value === null || value === undefined) return "–";
  if (typeof value === "string") return value;
  if (column.unit === "count" || Math.abs(value) >= 1000) return count(Math.round(value));
  return (Math.abs(value) < 1 ? THREE_DIGITS : FOUR_DIGITS).format(value);
}

/** `zone_b_caliber_px` becomes "Zone B caliber (px)". */
export function label(name) {
  const words = name.split("_");
  const unit = words.length > 1 && words.at(-2) !== "per" && UNITS[words.at(-1)];
  const text = words.slice(0, unit ? -1 : undefined).map((word) => WORDS[word] ?? word).join(" ");
  return text.replace(/^[a-z]/, (first) => first.toUpperCase()) + (unit ? ` (${unit})` : "");
}

export function explain({ name, definition, unit }) {
  return `${name}: ${definition.replaceAll("`", "")}${unit && unit !== "none" ? ` [${unit}]` : ""}`;
}

export const flagsOf = (row) => (row.flags ? String(row.flags).split(";") : []);

export const spaced = (tag) => tag.split("_").map((word) => WORDS[word] ?? word).join(" ");
