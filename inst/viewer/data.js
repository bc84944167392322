// The profile as R/page-data.R writes it. Rows count from 0, and "" stands for NA.

/**
 * @typedef {"cpu" | "wait" | "alloc" | "peak" | "both" | "before" | "after"} Measure
 * @typedef {Float64Array} Numbers
 *
 * @typedef {object} View The stacks with plumbing folded, or with it shown.
 * @property {{up: Numbers, frame: Numbers}} nodes `up` is the number of rows back to the parent.
 * @property {{node: Numbers, thread: Numbers, frame: Numbers}} stacks `frame` is the one whose line
 *   takes the stack as self: a primitive's time is that of the line that calls it.
 * @property {Partial<Record<Measure, Numbers>>} amounts Seconds or bytes for each stack.
 *
 * @typedef {object} Own The rows of summary(by = "own").
 * @property {string[]} label
 * @property {Numbers} frame A frame on each row's line, plus 1; 0 if the row is not own code.
 * @property {string[]} vias
 * @property {Numbers} row The row that each stack is charged to.
 * @property {Numbers} via Which of `vias` each stack was in.
 *
 * @typedef {object} Changes The rows of compare_profiles().
 * @property {Numbers} fn
 * @property {Numbers} before
 * @property {Numbers} after
 * @property {Numbers} significant
 * @property {Numbers} noise Standard errors allowed, seconds per sample, and run-to-run share.
 *
 * @typedef {object} Functions
 * @property {string[]} name
 * @property {string[]} symbol
 * @property {string[]} library
 * @property {Numbers} file
 * @property {Numbers} line
 * @property {Numbers} kind A row of `kinds`.
 *
 * @typedef {object} Profile
 * @property {{headline: string[], notes: string[], view: string[]}} text
 * @property {{label: string[], light: string[], dark: string[]}} kinds
 * @property {{light: string[], dark: string[]}} change The colours of less, the same and more.
 * @property {Functions} functions
 * @property {{fn: Numbers, file: Numbers, line: Numbers}} frames
 * @property {{path: string[], text: string[]}} files
 * @property {{pid: Numbers, label: string[]}} threads
 * @property {{stack: Numbers, time: Numbers, duration: Numbers, elapsed: Numbers}} timeline
 * @property {Own} own
 * @property {Record<string, View>} views
 * @property {Record<string, Changes>} [changes] By view, on the page of a comparison.
 */

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/**
 * The reverse of call_page_pack() in src/call_page.c.
 * @param {{count: number, scale: number, packed: string}} column
 */
function unpack({ count, scale, packed }) {
  const digitOf = new Uint8Array(128);
  for (let digit = 0; digit < 64; digit++) digitOf[BASE64.charCodeAt(digit)] = digit;
  const values = new Float64Array(count);
  for (let row = 0, at = 0; row < count; row++) {
    let value = 0;
    for (let place = 1, digit = 32; digit >= 32; place *= 32) {
      digit = digitOf[packed.charCodeAt(at++)];
      value += (digit & 31) * place;
    }
    values[row] = value / scale;
  }
  return values;
}

/**
 * Faster than a reviver, which JSON.parse() would also call for every name.
 * @param {any} part
 */
function unpackAll(part) {
  if (Array.isArray(part)) return part;
  if ("packed" in part) return unpack(part);
  for (const key of Object.keys(part)) part[key] = unpackAll(part[key]);
  return part;
}

/**
 * @param {string} json
 * @returns {Profile}
 */
export function readProfile(json) {
  return unpackAll(JSON.parse(json));
}
