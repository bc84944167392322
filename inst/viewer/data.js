// The profile as R/page_data.R writes it. Rows count from 0, and "" stands for NA.

/**
 * @typedef {"cpu" | "wait" | "alloc" | "peak" | "both" | "before" | "after"} Measure
 *
 * @typedef {object} View The stacks with plumbing folded, or with it shown.
 * @property {{up: Int32Array, frame: Int32Array}} nodes `up` counts rows back to the parent.
 * @property {{node: Int32Array, thread: Int32Array, frame: Int32Array}} stacks `frame` is the one
 *   whose line takes the stack as self: a primitive's time is that of the line that calls it.
 * @property {Partial<Record<Measure, Float64Array>>} amounts Seconds or bytes for each stack.
 *
 * @typedef {object} Own The rows of summary(by = "own").
 * @property {string[]} label
 * @property {Int32Array} frame A frame on each row's line, plus 1; 0 if the row is not own code.
 * @property {string[]} vias The first is "<copy>".
 * @property {Int32Array} row The row that each stack is charged to.
 * @property {Int32Array} via Which of `vias` each stack was in.
 * @property {Int32Array} copies Whether each stack is R copying an object.
 *
 * @typedef {object} Changes The rows of compare_profiles().
 * @property {Int32Array} fn
 * @property {Float64Array} before
 * @property {Float64Array} after
 * @property {Int32Array} significant
 * @property {Float64Array} noise The two factors of R/noise.R.
 *
 * @typedef {object} Samples
 * @property {Int32Array} stack
 * @property {Float64Array} time
 * @property {Float64Array} duration
 * @property {Float64Array} elapsed
 *
 * @typedef {object} Functions
 * @property {string[]} name
 * @property {string[]} symbol
 * @property {string[]} library
 * @property {Int32Array} file
 * @property {Int32Array} line
 * @property {Int32Array} kind A row of `kinds`.
 *
 * @typedef {object} Profile
 * @property {{headline: string[], notes: string[], view: string[]}} text
 * @property {{label: string[], light: string[], dark: string[]}} kinds
 * @property {{light: string[], dark: string[]}} change The colours of less, the same and more.
 * @property {Functions} functions
 * @property {{fn: Int32Array, file: Int32Array, line: Int32Array}} frames
 * @property {{path: string[], text: string[]}} files
 * @property {{pid: Int32Array, label: string[]}} threads
 * @property {Samples} timeline
 * @property {Own} own
 * @property {Record<string, View>} views
 * @property {Record<string, Changes>} [changes] By view, on the page of a comparison.
 */

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/**
 * The reverse of call_page_pack() in src/call_page.c.
 * @param {{type: string, count: number, scale: number, packed: string}} column
 */
function unpack({ type, count, scale, packed }) {
  const digitOf = new Uint8Array(128);
  for (let digit = 0; digit < 64; digit++) digitOf[BASE64.charCodeAt(digit)] = digit;
  const values = type === "double" ? new Float64Array(count) : new Int32Array(count);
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
