// The timeline: its axis and labels, and choosing a range or a thread to filter the page by.
import { themeColours } from "./colours.js";
import { announce, byId, element, onDrag, onKeys, scrollToShow } from "./dom.js";
import { clamp, formatSeconds, shorten } from "./format.js";
import { Lanes } from "./lanes.js";
import { MEASURES, memo } from "./model.js";
import { Surface, fitText } from "./surface.js";
import { addTooltip } from "./tooltip.js";
import { NONE } from "./tree.js";

const DRAG_MIN_PX = 3;
const TICK_MIN_PX = 70;
const KEY_STEPS = 20;

export class Timeline {
  #surface = new Surface(byId("timeline"), () => this.#draw());
  /** @type {import("./model.js").TimeRange | null} A range that is still being dragged. */
  #dragged = null;

  /** @param {import("./model.js").Model} model */
  constructor(model) {
    this.model = model;
    this.lanes = new Lanes(model);
    this.elapsed = model.profile.timeline.elapsed[0];
    this.threads = model.profile.threads.label.length;
    this.lanePx = this.threads > 2 ? 19 : 28;
    model.watch(
      memo(
        () => [model.sums, model.matches ?? model.state.fn, model.state.dark],
        () => this.#draw(),
      ),
    );

    const { scroller, canvas } = this.#surface;
    onDrag(canvas, (start, now, done) => this.#drag(start, now, done));
    addTooltip(scroller, (event) => this.#explain(event));
    onKeys(scroller, {
      ArrowLeft: (event) => this.#nudge(-1, event.shiftKey),
      ArrowRight: (event) => this.#nudge(1, event.shiftKey),
      ArrowUp: () => this.#stepThread(-1),
      ArrowDown: () => this.#stepThread(1),
      Backspace: () => model.update({ range: null, threads: "" }),
    });
  }

  get #labelPx() {
    return Math.round(clamp(this.#surface.width / 6, 70, 132));
  }

  get #pixelsPerSecond() {
    return (this.#surface.width - this.#labelPx) / this.elapsed;
  }

  /** @param {MouseEvent} event */
  #pointAt(event) {
    const { x, y } = this.#surface.locate(event);
    return {
      onLabel: x < this.#labelPx,
      time: clamp((x - this.#labelPx) / this.#pixelsPerSecond, 0, this.elapsed),
      thread: clamp(Math.floor(y / this.lanePx), 0, this.threads - 1),
    };
  }

  /**
   * @param {PointerEvent} start
   * @param {PointerEvent} now
   * @param {boolean} done
   */
  #drag(start, now, done) {
    const [from, to] = [this.#pointAt(start), this.#pointAt(now)];
    const moved = Math.abs(now.clientX - start.clientX) >= DRAG_MIN_PX && from.time !== to.time;
    this.#dragged = moved ? [Math.min(from.time, to.time), Math.max(from.time, to.time)] : null;
    if (done) {
      const range = this.#dragged;
      const threads = this.model.state.threads === `t${from.thread}` ? "" : `t${from.thread}`;
      this.#dragged = null;
      this.model.update(from.onLabel && !moved ? { threads } : { range });
    } else {
      this.#draw();
    }
  }

  /**
   * @param {number} direction
   * @param {boolean} resize Whether to move the end alone.
   */
  #nudge(direction, resize) {
    const step = this.elapsed / KEY_STEPS;
    let [from, to] = this.model.range ?? [0, step];
    if (this.model.range && resize) {
      to = clamp(to + direction * step, Math.min(from + step, to), this.elapsed);
    } else if (this.model.range) {
      const shift = clamp(direction * step, -from, this.elapsed - to);
      [from, to] = [from + shift, to + shift];
    }
    this.model.update({ range: [from, to] });
    announce(`From ${formatSeconds(from)} to ${formatSeconds(to)}`);
  }

  /** @param {number} step */
  #stepThread(step) {
    const { state, profile } = this.model;
    const current = state.threads.startsWith("t") ? Number(state.threads.slice(1)) : NONE;
    const thread = clamp(current + step, NONE, this.threads - 1);
    this.model.update({ threads: thread === NONE ? "" : `t${thread}` });
    scrollToShow(this.#surface.scroller, thread * this.lanePx, (thread + 1) * this.lanePx);
    announce(profile.threads.label[thread] ?? "All threads");
  }

  /** @param {MouseEvent} event */
  #explain(event) {
    const { profile, tree } = this.model;
    const { time, thread, onLabel } = this.#pointAt(event);
    const label = profile.threads.label[thread];
    if (onLabel) return [label, "Click to show this thread alone, or all again."];
    const fn = tree.fn[tree.leaf[this.lanes.stackAt(thread, time)]];
    return [
      shorten(profile.functions.name[fn] ?? "No sample"),
      `${label} at ${formatSeconds(time)}`,
    ];
  }

  #draw() {
    const { model, lanePx } = this;
    const { profile, state } = model;
    const absent = profile.timeline.time.length === 0 || this.elapsed === 0;
    byId("timeline-panel").hidden = absent || MEASURES[state.measure].bytes === true;
    this.#surface.setHeight(this.threads * lanePx);
    const left = this.#labelPx;
    const width = this.#surface.width - left;
    if (width <= 0) return;
    const context = this.#surface.begin();
    const colours = themeColours(profile, state.dark);
    const [first, last] = this.#surface.rowsInSight(lanePx);
    for (let thread = first; thread < Math.min(last, this.threads); thread++) {
      context.globalAlpha = model.showsThread(thread) ? 1 : 0.3;
      context.fillStyle = colours.ink;
      const label = fitText(context, profile.threads.label[thread], left - 14);
      context.fillText(label, 4, (thread + 0.5) * lanePx);
      const area = { left, width, top: thread * lanePx + 1, height: lanePx - 5 };
      this.lanes.draw(context, thread, area, colours);
    }
    this.#drawRange(context);
    this.#drawAxis();
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawRange(context) {
    const range = this.#dragged ?? this.model.range;
    if (!range) return;
    const colours = themeColours(this.model.profile, this.model.state.dark);
    const [from, to] = range.map((time) => this.#labelPx + time * this.#pixelsPerSecond);
    const height = this.threads * this.lanePx;
    context.globalAlpha = 0.72;
    context.fillStyle = colours.paper;
    context.fillRect(this.#labelPx, 0, from - this.#labelPx, height);
    context.fillRect(to, 0, this.#surface.width - to, height);
    context.globalAlpha = 1;
    context.fillStyle = colours.accent;
    for (const x of [from, to]) context.fillRect(Math.round(x) - 1, 0, 2, height);
  }

  #drawAxis() {
    const scale = this.#pixelsPerSecond;
    const power = 10 ** Math.floor(Math.log10(TICK_MIN_PX / scale));
    const step = power * ([1, 2, 5].find((times) => times * power * scale >= TICK_MIN_PX) ?? 10);
    const ticks = [];
    for (let tick = 0; (this.elapsed - tick * step) * scale > TICK_MIN_PX / 2; tick++) {
      const label = element("span", {}, `${Number((tick * step).toPrecision(6))} s`);
      label.style.left = `${this.#labelPx + tick * step * scale}px`;
      ticks.push(label);
    }
    byId("axis").replaceChildren(...ticks);
  }
}
