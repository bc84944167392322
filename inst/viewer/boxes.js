// The boxes of the flame graph. They are made on demand, so only what is seen costs time.
import { NONE, childrenOf, nodesOf } from "./tree.js";

/**
 * A box merges the calls of one function from one path of functions.
 * @typedef {object} Box
 * @property {number} fn
 * @property {Box | null} parent
 * @property {number} depth
 * @property {number} start Its left edge, in the units of `amount`.
 * @property {number} amount
 * @property {number[]} nodes
 * @property {number[]} leaves When inverted, where the stack through each of `nodes` ends.
 * @property {Box[]} [children]
 */

// How many nodes are laid out beneath those in sight.
const SPARE_NODES = 5000;

export class Boxes {
  /** @type {Box} */
  root;

  /**
   * @param {import("./tree.js").Tree} tree
   * @param {import("./tree.js").Sums} sums
   * @param {boolean} inverted
   */
  constructor(tree, sums, inverted) {
    this.tree = tree;
    this.sums = sums;
    this.inverted = inverted;
    this.root = {
      fn: NONE,
      parent: null,
      depth: 0,
      start: 0,
      amount: sums.total[0],
      nodes: [0],
      leaves: [],
    };
  }

  /**
   * What each of a box's nodes adds to its width.
   * @param {Box} box
   */
  parts(box, sums = this.sums) {
    return this.inverted && box.parent
      ? box.leaves.map((leaf) => sums.self[leaf])
      : box.nodes.map((node) => sums.total[node]);
  }

  /**
   * Widest first.
   * @param {Box} box
   */
  children(box) {
    if (box.children) return box.children;
    const { fn, parent, leaf } = this.tree;
    const { self, total } = this.sums;
    /** @type {Map<number, Box>} */
    const found = new Map();
    const add = (/** @type {number} */ node, /** @type {number} */ amount) => {
      let child = found.get(fn[node]);
      if (!child) {
        const depth = box.depth + 1;
        child = { fn: fn[node], parent: box, depth, start: 0, amount: 0, nodes: [], leaves: [] };
        found.set(child.fn, child);
      }
      child.amount += amount;
      child.nodes.push(node);
      return child;
    };
    if (!this.inverted) {
      for (const node of box.nodes) {
        for (const child of childrenOf(this.tree, node)) add(child, total[child]);
      }
    } else if (!box.parent) {
      for (const node of new Set(leaf)) add(node, self[node]).leaves.push(node);
    } else {
      box.leaves.forEach((last, place) => {
        const caller = parent[box.nodes[place]];
        if (caller > 0) add(caller, self[last]).leaves.push(last);
      });
    }
    box.children = [...found.values()].filter((child) => child.amount > 0);
    box.children.sort((a, b) => b.amount - a.amount || a.fn - b.fn);
    let start = box.start;
    for (const child of box.children) {
      child.start = start;
      start += child.amount;
    }
    return box.children;
  }

  /**
   * The boxes from the root to `box`.
   * @param {Box} box
   */
  path(box) {
    const path = [box];
    for (let above = box.parent; above; above = above.parent) path.push(above);
    return path.reverse();
  }

  /**
   * The box that best stands for one of another graph.
   * @param {Box} other
   */
  follow(other) {
    let box = this.root;
    for (const { fn } of this.path(other)) {
      // A step may be missing because it is plumbing.
      box = this.children(box).find((child) => child.fn === fn) ?? box;
    }
    return box;
  }

  /**
   * The box of a function's costliest call beneath `zoom`, if there is one.
   * @param {number} wanted
   * @param {Box} zoom
   */
  locate(wanted, zoom) {
    const { fn, parent } = this.tree;
    const { total } = this.sums;
    const under = (/** @type {Box | undefined} */ box, /** @type {number} */ step) =>
      box && this.children(box).find((child) => child.fn === step);
    if (this.inverted) return under(zoom, wanted);
    let node = nodesOf(this.tree, wanted).reduce(
      (a, b) => (a === 0 || total[b] > total[a] ? b : a),
      0,
    );
    const steps = [];
    for (; node > 0; node = parent[node]) steps.push(fn[node]);
    const found = steps.reduceRight(under, this.root);
    return found && this.path(found).includes(zoom) ? found : undefined;
  }

  /**
   * Adds rows of boxes wider than `least` until there are `needed`, and further rows while they
   * come cheaply, so that the scroll bar has a length.
   * @param {Box[][]} rows
   * @param {number} least
   * @param {number} needed
   */
  extend(rows, least, needed) {
    let spare = SPARE_NODES;
    for (let depth = Math.min(needed, rows.length) - 1; spare > 0; depth++) {
      if (depth >= needed) for (const box of rows[depth]) spare -= box.nodes.length;
      if (depth + 1 < rows.length) continue;
      const row = rows[depth].flatMap((box) =>
        this.children(box).filter((child) => child.amount >= least),
      );
      if (row.length === 0) return;
      rows.push(row);
    }
  }
}
