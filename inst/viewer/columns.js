// The columns that several grids share.
import { element } from "./dom.js";
import { formatPercent, formatPlace, shorten } from "./format.js";

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./grid.js").Column} Column
 */

/** @param {number} kind */
export function swatch(kind) {
  return element("span", { class: "swatch", style: `background: var(--kind-${kind})` });
}

/**
 * Amounts, each on a bar that shows its share of the whole.
 * @param {Model} model
 * @param {string} title
 * @param {ArrayLike<number>} amounts
 * @returns {Column}
 */
export function amountColumn(model, title, amounts, whole = model.whole) {
  return {
    title,
    style: "figure",
    key: (row) => amounts[row],
    cell: (row) => {
      if (!amounts[row]) return [];
      const percent = formatPercent(amounts[row], whole);
      return [
        element("i", { style: `width: ${Math.min(100, (100 * amounts[row]) / whole)}%` }),
        element("span", {}, model.format(amounts[row])),
        element("small", {}, percent),
      ];
    },
  };
}

/**
 * @param {Model} model
 * @param {string} title
 * @returns {Column}
 */
export function functionColumn(model, title, fnOf = (/** @type {number} */ row) => row) {
  const { name, kind, library, file } = model.profile.functions;
  return {
    title,
    style: "text",
    key: (row) => name[fnOf(row)].toLowerCase(),
    cell: (row) => {
      const fn = fnOf(row);
      const origin = library[fn] || formatPlace(model.profile.files.path[file[fn]]);
      return [
        swatch(kind[fn]),
        element("span", { title: `${shorten(name[fn])}\n${model.describe(fn)}` }, name[fn]),
        element("small", {}, name[fn].includes(`${origin}+0x`) ? "" : origin),
      ];
    },
  };
}
