// The source pane, and the table of the user's own lines.
import { amountColumn } from "./columns.js";
import { byId, element } from "./dom.js";
import { formatPlace, shorten } from "./format.js";
import { Grid } from "./grid.js";
import { MEASURES, memo } from "./model.js";
import { showTab } from "./panes.js";
import { tokenise } from "./syntax.js";
import { NONE, ranked, sumGroups } from "./tree.js";

/** @typedef {import("./model.js").Model} Model */

// With this many own lines, they say more than the table of functions does.
const OWN_LINES_ENOUGH = 5;

/** @type {import("./syntax.js").Token[][][]} The lines of the files shown so far. */
const tokenised = [];

/**
 * @param {Model} model
 * @param {number} file
 */
function fileLines({ profile: { files } }, file) {
  return (tokenised[file] ??= files.text[file] ? tokenise(files.path[file], files.text[file]) : []);
}

/** @param {import("./syntax.js").Token[]} tokens */
function codeOf(tokens = []) {
  return tokens.map(({ text, style }) => (style ? element("span", { class: style }, text) : text));
}

/**
 * The amount charged to each row of `own`, and what most of it was in.
 * @param {Model} model
 */
function chargeLines({ profile: { own }, sums: { byStack }, state }) {
  const { bytes } = MEASURES[state.measure];
  const amounts = new Float64Array(own.label.length);
  const largest = new Float64Array(own.label.length);
  const vias = own.label.map(() => "");
  /** @type {Map<number, number>} */
  const byPair = new Map();
  own.row.forEach((row, stack) => {
    const via = bytes && own.copies[stack] ? 0 : own.via[stack];
    const pair = row * own.vias.length + via;
    const amount = (byPair.get(pair) ?? 0) + byStack[stack];
    byPair.set(pair, amount);
    amounts[row] += byStack[stack];
    if (amount > largest[row]) [largest[row], vias[row]] = [amount, own.vias[via]];
  });
  return { amounts, vias };
}

/**
 * Also chooses the costliest line, so that the page opens on something worth seeing.
 * @param {Model} model
 * @param {() => void} opened Called when the reader asks to see a line.
 */
export function addLines(model, opened) {
  const { frames, own } = model.profile;
  const visit = (/** @type {number} */ row) => {
    const frame = own.frame[row] - 1;
    model.update({ fn: frames.fn[frame] ?? NONE, frame });
  };
  const grid = new Grid(byId("lines"), (row) => (opened(), visit(row)), visit);
  const code = (/** @type {number} */ frame) =>
    frame === NONE ? [] : codeOf(fileLines(model, frames.file[frame])[frames.line[frame] - 1]);
  const titled = (/** @type {string} */ text) => [element("span", { title: shorten(text) }, text)];
  const fill = memo(
    () => [model.sums],
    () => {
      const { amounts, vias } = chargeLines(model);
      const rows = ranked(amounts);
      grid.show({
        columns: [
          amountColumn(model, "Charged", amounts),
          {
            title: "Line",
            style: "text",
            key: (row) => own.label[row],
            cell: (row) => [
              ...titled(own.label[row]),
              element("code", {}, ...code(own.frame[row] - 1)),
            ],
          },
          {
            title: "Mostly in",
            style: "aside",
            key: (row) => vias[row],
            cell: (row) => titled(vias[row]),
          },
        ],
        rows,
        empty: "No lines.",
      });
      return rows;
    },
  );
  model.watch(fill);
  const lines = fill().filter((row) => frames.line[own.frame[row] - 1] > 0);
  if (lines.length >= OWN_LINES_ENOUGH) showTab("lines");
  if (lines.length > 0) {
    visit(lines[0]);
    grid.reveal(lines[0]);
  }
}

/** @param {Model} model */
export function addSource(model) {
  const { frames, files, functions } = model.profile;
  const shownFile = () => frames.file[model.state.frame] ?? 0;
  const onLine = (/** @type {number} */ frame, /** @type {number} */ line) =>
    frames.file[frame] === shownFile() && frames.line[frame] === line;
  const grid = new Grid(byId("source"), (line) => {
    const { frame: frameOf } = model.tree;
    const { total } = sumGroups(model.tree, model.sums, frames.fn.length, (node) =>
      onLine(frameOf[node], line) ? frameOf[node] : NONE,
    );
    const [frame] = ranked(total);
    if (frame !== undefined) model.update({ fn: frames.fn[frame] });
  });

  const fill = memo(
    () => [shownFile(), model.sums],
    () => {
      const file = shownFile();
      const lines = fileLines(model, file);
      // Without the file's text, the lines that were sampled still say something.
      const inFile = frames.line.filter((line, frame) => line > 0 && frames.file[frame] === file);
      const numbers = [...new Set([...lines.map((_, row) => row + 1), ...inFile.sort()])];
      const rowOf = new Map(numbers.map((line, row) => [line, row]));
      const groupOf = frames.line.map((line, frame) =>
        frames.file[frame] === file ? (rowOf.get(line) ?? NONE) : NONE,
      );
      const { frame } = model.tree;
      const byRow = sumGroups(
        model.tree,
        model.sums,
        numbers.length,
        (node) => groupOf[frame[node]],
      );
      const self = new Float64Array(numbers.length);
      model.sums.byStack.forEach((amount, stack) => {
        const row = groupOf[model.tree.view.stacks.frame[stack]];
        if (row !== NONE) self[row] += amount;
      });
      const amounts = (/** @type {string} */ title, /** @type {Float64Array} */ values) => {
        const { style, cell } = amountColumn(model, title, values);
        return {
          title,
          style,
          cell: (/** @type {number} */ line) => cell(rowOf.get(line) ?? NONE),
        };
      };
      grid.show({
        columns: [
          amounts("Self", self),
          amounts("Total", byRow.total),
          { title: "Line", style: "number", cell: (line) => [String(line)] },
          {
            title: formatPlace(files.path[file]),
            style: "code",
            cell: (line) => codeOf(lines[line - 1]),
          },
        ],
        rows: numbers,
        empty: "No source lines to show.",
      });
    },
  );

  const follow = memo(
    () => [model.state.frame, grid.scroller.clientHeight > 0],
    () => {
      const { frame } = model.state;
      grid.reveal(frames.line[frame] || functions.line[frames.fn[frame]], true);
    },
  );
  model.watch(() => {
    const { fn, frame } = model.state;
    const file = shownFile();
    fill();
    follow();
    const away = frames.fn[frame] !== fn && functions.file[fn] !== file;
    byId("source-note").textContent =
      (fn === NONE && "Click a frame or a function to see its source.") ||
      (away && "Its source is not in the profile. The marked line of yours leads to it.") ||
      (file > 0 &&
        !files.text[file] &&
        `The profile has no text for ${files.path[file]}. See ?explore_profile.`) ||
      "";
  });
}
