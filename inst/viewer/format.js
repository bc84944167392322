// Numbers and names as people read them.

const DIGITS = [0, 1, 2].map(
  (digits) =>
    new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

/** @param {number} count */
export function formatCount(count) {
  return DIGITS[0].format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Parts of one `whole` share a unit, so that a column of them can be compared at a glance.
 * @param {number} seconds
 */
export function formatSeconds(seconds, whole = seconds) {
  if (whole >= 20) return `${DIGITS[whole >= 1000 ? 1 : 2].format(seconds)} s`;
  return `${DIGITS[whole >= 0.1 ? 0 : 2].format(seconds * 1000)} ms`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  const power = clamp(Math.floor(Math.log10(bytes) / 3), 0, units.length - 1);
  return `${DIGITS[power > 0 ? 1 : 0].format(bytes / 1000 ** power)} ${units[power]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatPercent(part, whole) {
  return `${DIGITS[1].format(whole > 0 ? (100 * part) / whole : 0)}%`;
}

/**
 * @param {number} change
 * @param {(amount: number) => string} format
 */
export function formatChange(change, format) {
  const size = format(Math.abs(change));
  return size === format(0) ? size : (change < 0 ? "−" : "+") + size;
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shorten(text, length = 300) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/**
 * A file's name without its folders, and the line unless it is 0.
 * @param {string} path
 */
export function formatPlace(path, line = 0) {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
  return name && line ? `${name}:${line}` : name;
}

/** @param {string[]} parts */
export function joinFacts(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export function clamp(value, min, max) {
  return Math.max(min, Math.min(max, value));
}
