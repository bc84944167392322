// A thread's lane of the timeline: what kind of code ran when, underlined where the chosen
// function or a match of the search was on the stack.
import { memo } from "./model.js";
import { NONE, nodesOf } from "./tree.js";

const BIN_PX = 3;

export class Lanes {
  /** @param {import("./model.js").Model} model */
  constructor(model) {
    this.model = model;
    const { timeline, threads } = model.profile;
    const { thread } = model.tree.view.stacks;
    // Each thread's rows of the timeline, as a linked list.
    this.first = new Int32Array(threads.label.length).fill(NONE);
    this.next = new Int32Array(timeline.stack.length);
    for (let row = timeline.stack.length - 1; row >= 0; row--) {
      this.next[row] = this.first[thread[timeline.stack[row]]];
      this.first[thread[timeline.stack[row]]] = row;
    }
  }

  /**
   * @param {number} thread
   * @param {number} when
   */
  stackAt(thread, when) {
    const { stack, time, duration } = this.model.profile.timeline;
    for (let row = this.first[thread]; row !== NONE; row = this.next[row]) {
      if (when >= time[row] && when < time[row] + duration[row]) return stack[row];
    }
    return NONE;
  }

  // For each stack, its kind of code; waiting comes after the last kind.
  #layers = memo(
    () => [this.model.tree],
    () => {
      const { functions, kinds } = this.model.profile;
      const { leaf, fn, view } = this.model.tree;
      return leaf.map((node, stack) =>
        view.amounts.wait?.[stack] ? kinds.label.length : functions.kind[fn[node]],
      );
    },
  );

  // For each stack, whether it is underlined.
  #marked = memo(
    () => [this.model.tree, this.model.matches ?? this.model.state.fn],
    () => {
      const { tree, matches, state } = this.model;
      const beneath = new Uint8Array(tree.fn.length);
      const mark = (/** @type {number} */ node) =>
        beneath[node] || beneath.fill(1, node, tree.end[node]);
      if (matches) tree.fn.forEach((fn, node) => node > 0 && matches[fn] && mark(node));
      else nodesOf(tree, state.fn).forEach(mark);
      return tree.leaf.map((node) => beneath[node]);
    },
  );

  #binned = memo(
    () => [this.#marked()],
    () => /** @type {Float32Array[][]} */ ([]),
  );

  /**
   * For each layer, and last for what is underlined: the share of each bin.
   * @param {number} thread
   * @param {number} bins
   */
  #bin(thread, bins) {
    const { stack, time, duration, elapsed } = this.model.profile.timeline;
    const { next } = this;
    const layers = this.#layers();
    const marked = this.#marked();
    const length = this.model.profile.kinds.label.length + 2;
    const shares = Array.from({ length }, () => new Float32Array(bins));
    const binsPerSecond = bins / elapsed[0];
    for (let row = this.first[thread]; row !== NONE; row = next[row]) {
      const from = time[row] * binsPerSecond;
      const to = Math.min(bins, from + duration[row] * binsPerSecond);
      for (let bin = Math.floor(from); bin < to; bin++) {
        const share = Math.min(to, bin + 1) - Math.max(from, bin);
        shares[layers[stack[row]]][bin] += share;
        if (marked[stack[row]]) shares[length - 1][bin] += share;
      }
    }
    return shares;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} thread
   * @param {{left: number, top: number, width: number, height: number}} area
   * @param {{fills: string[], neutral: string, ink: string}} colours
   */
  draw(context, thread, { left, top, width, height }, { fills, neutral, ink }) {
    const bins = Math.ceil(width / BIN_PX);
    const binned = this.#binned();
    if (binned[thread]?.[0].length !== bins) binned[thread] = this.#bin(thread, bins);
    const layers = binned[thread].slice(0, -1);
    const marks = binned[thread][layers.length];
    const floor = top + height;
    for (let bin = 0; bin < bins; bin++) {
      const x = left + bin * BIN_PX;
      // Thinned rows may overlap, but a thread is never more than busy.
      const busy = Math.max(
        1,
        layers.reduce((sum, shares) => sum + shares[bin], 0),
      );
      let below = 0;
      layers.forEach((shares, layer) => {
        if (shares[bin] === 0) return;
        const above = Math.min(height, below + (shares[bin] * height) / busy);
        context.fillStyle = fills[layer] ?? neutral;
        context.fillRect(x, floor - Math.ceil(above), BIN_PX, Math.ceil(above) - Math.ceil(below));
        below = above;
      });
      context.fillStyle = marks[bin] > 0 ? ink : neutral;
      context.fillRect(x, floor, BIN_PX, marks[bin] > 0 ? 2 : 1);
    }
  }
}
