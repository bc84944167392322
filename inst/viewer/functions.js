// The table of functions, and the callers and callees of the chosen one.
import { amountColumn, functionColumn } from "./columns.js";
import { byId, element } from "./dom.js";
import { formatChange } from "./format.js";
import { Grid } from "./grid.js";
import { memo } from "./model.js";
import { NONE, childrenOf, nodesOf, ranked, sumGroups } from "./tree.js";

/**
 * @param {import("./model.js").Model} model
 * @param {() => void} opened Called when the reader asks to see a function.
 */
export function addFunctions(model, opened) {
  const visit = (/** @type {number} */ fn) => model.choose(fn);
  const grid = new Grid(byId("functions"), (fn) => (opened(), visit(fn)), visit);
  const { changes } = model.profile;
  if (!changes) grid.sortBy("Self", true);
  const fill = memo(
    () => [model.sums, model.matches],
    () => {
      const { matches } = model;
      const { columns, rows } = changes
        ? changeTable(model, changes[model.state.view])
        : totalsTable(model);
      return grid.show({
        columns: [...columns, functionColumn(model, "Function")],
        rows: matches ? rows.filter((fn) => matches[fn]) : rows,
        empty: matches ? "No function matches the search." : "No functions.",
      });
    },
  );
  const [first] = fill();
  if (model.state.fn === NONE && first !== undefined) visit(first);
  // The table starts at its top, whichever function the page starts on.
  let followed = model.state.fn === first ? NONE : model.state.fn;
  model.watch(() => {
    fill();
    if (model.state.fn !== followed) grid.reveal((followed = model.state.fn));
  });
}

/** @param {import("./model.js").Model} model */
function totalsTable(model) {
  const { self, total } = model.byFunction;
  return {
    columns: [amountColumn(model, "Self", self), amountColumn(model, "Total", total)],
    rows: ranked(total),
  };
}

/**
 * @param {import("./model.js").Model} model
 * @param {import("./data.js").Changes} changes
 */
function changeTable(model, changes) {
  const rows = Array.from(changes.fn);
  const [before, after, significant] = [changes.before, changes.after, changes.significant].map(
    (values) => {
      const byFunction = new Float64Array(model.profile.functions.name.length);
      rows.forEach((fn, row) => (byFunction[fn] += values[row]));
      return byFunction;
    },
  );
  /** @type {import("./grid.js").Column} */
  const change = {
    title: "Change",
    style: "figure",
    key: (fn) => after[fn] - before[fn],
    cell: (fn) => {
      const text = formatChange(after[fn] - before[fn], model.format);
      if (!significant[fn]) return [element("span", {}, text), element("small", {}, "noise")];
      const [style, word] = after[fn] < before[fn] ? ["less", "faster"] : ["more", "slower"];
      return [element("i", { class: style }), element("b", {}, text), element("small", {}, word)];
    },
  };
  const { sides } = model;
  return {
    columns: [
      change,
      amountColumn(model, "Self before", before, sides?.before.total[0]),
      amountColumn(model, "Self after", after, sides?.after.total[0]),
    ],
    rows: [...new Set(rows)],
  };
}

/** @param {import("./model.js").Model} model */
export function addCalls(model) {
  const [callers, callees] = ["callers", "callees"].map(
    (id) => new Grid(byId(id), (fn) => model.choose(fn)),
  );
  const fill = memo(
    () => [model.state.fn, model.sums],
    () => {
      const chosen = model.state.fn;
      const { tree } = model;
      /**
       * @param {Grid} grid
       * @param {string} title
       * @param {number[]} calls
       * @param {(node: number) => number} otherEnd
       */
      const show = (grid, title, calls, otherEnd) => {
        const { sides } = model;
        const parts = sides
          ? { "Total before": sides.before, "Total after": sides.after }
          : { Total: model.sums };
        const either = new Float64Array(model.profile.functions.name.length);
        const columns = Object.entries(parts).map(([heading, sums]) => {
          const { total } = sumGroups(tree, sums, either.length, otherEnd, calls);
          total.forEach((amount, other) => (either[other] += amount));
          return amountColumn(model, heading, total, sums.total[0]);
        });
        const empty = chosen === NONE ? "Choose a function." : "None.";
        grid.show({
          columns: [...columns, functionColumn(model, title)],
          rows: ranked(either),
          empty,
        });
      };
      const nodes = nodesOf(tree, chosen);
      const beneath = nodes.flatMap((node) => childrenOf(tree, node)).sort((a, b) => a - b);
      show(callers, "Called by", nodes, (node) => tree.fn[tree.parent[node]]);
      show(callees, "Calls", beneath, (node) => tree.fn[node]);
    },
  );
  model.watch(fill);
}
