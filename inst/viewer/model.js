// What the reader has chosen, and the figures that follow from it. Panels draw from here.
import { formatBytes, formatPlace, formatSeconds, joinFacts } from "./format.js";
import { NONE, buildTree, innermost, nodesOf, sumGroups, sumNodes } from "./tree.js";

/**
 * @typedef {import("./data.js").Measure} Measure
 * @typedef {[from: number, to: number]} TimeRange
 *
 * @typedef {object} State
 * @property {string} view
 * @property {Measure} measure
 * @property {boolean} inverted
 * @property {TimeRange | null} range
 * @property {string} threads "" for all, "p" and a process id, or "t" and a row of `threads`.
 * @property {string} search
 * @property {number} fn The chosen function.
 * @property {number} frame The frame whose line the source pane shows.
 * @property {boolean} dark
 */

/** @type {Record<Measure, {label: string, noun: string, bytes?: boolean}>} */
export const MEASURES = {
  cpu: { label: "CPU", noun: "CPU time" },
  wait: { label: "Waiting", noun: "waiting time" },
  alloc: { label: "Allocated", noun: "allocated memory", bytes: true },
  peak: { label: "Peak", noun: "memory held at the peak", bytes: true },
  both: { label: "Both", noun: "time before and after" },
  before: { label: "Before", noun: "time before" },
  after: { label: "After", noun: "time after" },
};

/**
 * Makes a function that calls `compute` only when what `inputs` returns has changed.
 * @template Result
 * @param {() => unknown[]} inputs
 * @param {() => Result} compute
 */
export function memo(inputs, compute) {
  /** @type {{seen: unknown[], result: Result} | undefined} */
  let last;
  return () => {
    const seen = inputs();
    if (!last || last.seen.some((input, place) => input !== seen[place])) {
      last = { seen, result: compute() };
    }
    return last.result;
  };
}

export class Model {
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {import("./data.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    const [view] = profile.text.view;
    const { amounts } = profile.views[view];
    this.measures = /** @type {Measure[]} */ (Object.keys(amounts));
    const measure = this.measures.find((name) => amounts[name]?.some(Boolean)) ?? this.measures[0];
    /** @type {Readonly<State>} */
    this.state = {
      view,
      measure,
      dark: false,
      inverted: false,
      range: null,
      threads: "",
      search: "",
      fn: NONE,
      frame: NONE,
    };
  }

  /** @param {() => void} listener */
  watch(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Partial<State>} change */
  update(change) {
    this.state = { ...this.state, ...change };
    for (const listener of this.#listeners) listener();
  }

  #tree = memo(
    () => [this.state.view],
    () => buildTree(this.profile.views[this.state.view], this.profile.frames.fn),
  );

  get tree() {
    return this.#tree();
  }

  /** The range in force: memory is not recorded against time. */
  get range() {
    return MEASURES[this.state.measure].bytes ? null : this.state.range;
  }

  /** @param {number} thread */
  showsThread(thread) {
    const { threads } = this.state;
    return (
      !threads || threads === `t${thread}` || threads === `p${this.profile.threads.pid[thread]}`
    );
  }

  /** @param {Measure} measure */
  #weigh(measure) {
    const { tree, range } = this;
    const { stacks } = tree.view;
    const exact = tree.view.amounts[measure] ?? new Float64Array();
    let amounts = exact;
    if (range) {
      const { stack: stackOf, time, duration } = this.profile.timeline;
      amounts = new Float64Array(exact.length);
      stackOf.forEach((stack, row) => {
        const within =
          Math.min(range[1], time[row] + duration[row]) - Math.max(range[0], time[row]);
        if (within > 0 && exact[stack] > 0) amounts[stack] += within;
      });
    }
    const shown = this.profile.threads.pid.map((_, thread) => Number(this.showsThread(thread)));
    amounts = amounts.map((amount, stack) => amount * shown[stacks.thread[stack]]);
    return { ...sumNodes(tree, amounts), byStack: amounts };
  }

  #sums = memo(
    () => [this.tree, this.state.measure, this.range, this.state.threads],
    () => this.#weigh(this.state.measure),
  );

  /** Self and total for each node, of the stacks that pass the filters. */
  get sums() {
    return this.#sums();
  }

  #sides = memo(
    () => [this.tree],
    () => ({ before: this.#weigh("before"), after: this.#weigh("after") }),
  );

  /** Both sides' sums on the page of a comparison, else null. */
  get sides() {
    return this.profile.changes ? this.#sides() : null;
  }

  get whole() {
    return this.sums.total[0];
  }

  /** @param {number} amount */
  format = (amount) => {
    if (MEASURES[this.state.measure].bytes) return formatBytes(amount);
    const { sides } = this;
    const whole = sides ? Math.max(sides.before.total[0], sides.after.total[0]) : this.whole;
    return formatSeconds(amount, whole);
  };

  #byFunction = memo(
    () => [this.sums],
    () => {
      const { fn } = this.tree;
      return sumGroups(
        this.tree,
        this.sums,
        this.profile.functions.name.length,
        (node) => fn[node],
      );
    },
  );

  get byFunction() {
    return this.#byFunction();
  }

  #matches = memo(
    () => [this.state.search],
    () => {
      const search = this.state.search.trim();
      if (!search) return null;
      const { name, library, file } = this.profile.functions;
      // As in many editors, a capital letter asks for the exact case.
      const fold = search === search.toLowerCase();
      const has = (/** @type {string} */ text) =>
        (fold ? text.toLowerCase() : text).includes(search);
      const inFile = this.profile.files.path.map((path) => has(formatPlace(path)));
      return name.map((text, fn) => has(text) || has(library[fn]) || inFile[file[fn]]);
    },
  );

  /** Whether each function matches the search; null without one. */
  get matches() {
    return this.#matches();
  }

  #sourced = memo(
    () => [this.tree],
    () => {
      const { frames, files } = this.profile;
      return innermost(this.tree, (frame) => files.text[frames.file[frame]] !== "");
    },
  );

  /**
   * Chooses a function, and the costliest line of kept source at or above its nodes.
   * @param {number} fn
   * @param {[node: number, amount: number][]} [calls] The nodes meant, if not all of them.
   */
  choose(fn, calls) {
    const { tree, sums } = this;
    calls ??= nodesOf(tree, fn).map((node) => [node, sums.total[node]]);
    const sourced = this.#sourced();
    const amounts = new Float64Array(this.profile.frames.fn.length);
    let best = NONE;
    for (const [node, amount] of fn === NONE ? [] : calls) {
      const frame = sourced[node] === NONE ? tree.frame[node] : sourced[node];
      amounts[frame] += amount;
      if (best === NONE || amounts[frame] > amounts[best]) best = frame;
    }
    this.update({ fn, frame: best });
  }

  /**
   * A function's kind, library and file.
   * @param {number} fn
   */
  describe(fn) {
    const { functions, kinds, files } = this.profile;
    const place = formatPlace(files.path[functions.file[fn]], functions.line[fn]);
    return joinFacts(kinds.label[functions.kind[fn]], functions.library[fn], place);
  }
}
