// The flame graph: drawing it, zooming, and moving through it.
import { Boxes } from "./boxes.js";
import { changeColour, relativeChange, themeColours } from "./colours.js";
import { announce, byId, onKeys, scrollToShow } from "./dom.js";
import { formatChange, formatPercent, joinFacts, shorten } from "./format.js";
import { MEASURES, memo } from "./model.js";
import { Surface, fitText } from "./surface.js";
import { addTooltip } from "./tooltip.js";
import { NONE } from "./tree.js";

/** @typedef {import("./boxes.js").Box} Box */

const BOX_PX = 18;
const BOX_MIN_PX = 0.75;
const LABEL_MIN_PX = 26;

export class Flame {
  #surface = new Surface(byId("flame"), () => this.#draw());

  /**
   * @param {import("./model.js").Model} model
   * @param {() => void} opened Called when the reader asks to see a frame's source.
   */
  constructor(model, opened) {
    this.model = model;
    this.opened = opened;
    this.boxes = new Boxes(model.tree, model.sums, false);
    /** The box that fills the width. */
    this.zoom = this.boxes.root;
    /** The box that keys act on. */
    this.cursor = this.boxes.root;
    this.chosen = model.state.fn;
    model.watch(() => this.#refresh());

    const { scroller, canvas } = this.#surface;
    const withBox =
      (/** @type {(box: Box) => void} */ act) => (/** @type {MouseEvent} */ event) => {
        const box = this.#boxAt(event);
        if (box) act(box);
      };
    canvas.onclick = withBox((box) => this.#open(box));
    canvas.ondblclick = withBox((box) => this.#zoomTo(box));
    scroller.onfocus = scroller.onblur = () => this.#draw();
    byId("reset").onclick = () => this.reset();
    addTooltip(scroller, (event) => {
      const box = this.#boxAt(event);
      canvas.style.cursor = box ? "pointer" : "";
      return box ? this.#explain(box) : [];
    });
    onKeys(scroller, {
      ArrowUp: () => this.#move(this.cursor.parent),
      ArrowDown: () => this.#move(this.boxes.children(this.cursor)[0]),
      ArrowLeft: () => this.#move(this.#beside(-1)),
      ArrowRight: () => this.#move(this.#beside(1)),
      Home: () => this.#move(this.zoom),
      End: () => this.#move(this.#hottestLeaf()),
      Enter: () => this.#zoomTo(this.cursor),
      " ": () => this.#open(this.cursor),
      Backspace: () => this.#zoomTo(this.zoom.parent ?? this.zoom),
    });
  }

  reset() {
    this.#surface.scroller.scrollTop = 0;
    this.cursor = this.boxes.root;
    this.#zoomTo(this.boxes.root);
  }

  #refresh() {
    const { tree, sums, state } = this.model;
    const old = this.boxes;
    if (sums !== old.sums || state.inverted !== old.inverted) {
      this.boxes = new Boxes(tree, sums, state.inverted);
      const turned = state.inverted !== old.inverted;
      this.zoom = this.boxes.follow(turned ? old.root : this.zoom);
      this.cursor = this.boxes.follow(turned ? old.root : this.cursor);
      if (turned) this.#surface.scroller.scrollTop = 0;
    }
    const chosenElsewhere = state.fn !== this.chosen && state.fn !== this.cursor.fn;
    this.chosen = state.fn;
    if (chosenElsewhere) this.cursor = this.boxes.locate(state.fn, this.zoom) ?? this.zoom;
    this.#draw();
    if (chosenElsewhere && this.cursor !== this.zoom) this.#scrollToCursor(3);
  }

  /** @param {Box} box */
  #zoomTo(box) {
    const { scroller } = this.#surface;
    this.zoom = box;
    if (this.cursor.depth <= box.depth) this.cursor = box;
    this.#draw();
    scrollToShow(scroller, box.depth * BOX_PX, box.depth * BOX_PX + scroller.clientHeight / 2);
    announce(`Zoomed to ${this.#name(box)}`);
  }

  /** @param {Box} box */
  #open(box) {
    this.opened();
    this.#move(box);
  }

  /** @param {Box | null | undefined} box */
  #move(box) {
    if (!box) return;
    this.cursor = box;
    const parts = this.boxes.parts(box);
    this.model.choose(
      box.fn,
      box.nodes.map((node, place) => [node, parts[place]]),
    );
    this.#scrollToCursor(0);
    announce(this.#explain(box).filter(Boolean).join(". "));
  }

  /** @param {number} margin Rows to show on each side. */
  #scrollToCursor(margin) {
    const { depth } = this.cursor;
    scrollToShow(this.#surface.scroller, (depth - margin) * BOX_PX, (depth + 1 + margin) * BOX_PX);
  }

  /** @param {number} step */
  #beside(step) {
    const row = this.#rows()[this.cursor.depth] ?? [];
    return row[row.indexOf(this.cursor) + step];
  }

  #hottestLeaf() {
    let box = this.cursor;
    while (this.boxes.children(box).length > 0) box = this.boxes.children(box)[0];
    return box;
  }

  #layout = memo(
    () => [this.zoom, this.#surface.width],
    () => this.boxes.path(this.zoom).map((box) => [box]),
  );

  #rows() {
    const { width } = this.#surface;
    const rows = this.#layout();
    const reached = Math.max(this.#surface.rowsInSight(BOX_PX)[1], this.cursor.depth + 1);
    this.boxes.extend(rows, (this.zoom.amount * BOX_MIN_PX) / width, reached + 1);
    return rows;
  }

  /**
   * A box's left edge and width in pixels.
   * @param {Box} box
   */
  #span(box) {
    const { width } = this.#surface;
    if (box.depth <= this.zoom.depth) return [0, width];
    const scale = width / this.zoom.amount;
    return [(box.start - this.zoom.start) * scale, box.amount * scale];
  }

  /** @param {MouseEvent} event */
  #boxAt(event) {
    const { x, y } = this.#surface.locate(event);
    return this.#rows()[Math.floor(y / BOX_PX)]?.find((box) => {
      const [left, width] = this.#span(box);
      return x >= left && x < left + width;
    });
  }

  /** @param {Box} box */
  #name(box) {
    const { profile, state } = this.model;
    if (box.fn !== NONE) return shorten(profile.functions.name[box.fn]);
    const scope = this.model.range ? " in the range, estimated" : "";
    return `All ${MEASURES[state.measure].noun}${scope}`;
  }

  /**
   * A box's time before and after, on the page of a comparison.
   * @param {Box} box
   */
  #sides(box) {
    const { sides } = this.model;
    if (!sides) return null;
    const sum = (/** @type {import("./tree.js").Sums} */ sums) =>
      this.boxes.parts(box, sums).reduce((a, b) => a + b, 0);
    return { before: sum(sides.before), after: sum(sides.after) };
  }

  /** @param {Box} box */
  #explain(box) {
    const { format, whole, sums, state } = this.model;
    const share = (/** @type {number} */ part) => `${format(part)} (${formatPercent(part, whole)})`;
    const self = box.nodes.reduce((sum, node) => sum + sums.self[node], 0);
    const sides = this.#sides(box);
    const figures = sides
      ? `${format(sides.before)} before, ${format(sides.after)} after: ${this.#figure(box)}`
      : state.inverted
        ? share(box.amount)
        : joinFacts(`Total ${share(box.amount)}`, `Self ${share(self)}`);
    return [this.#name(box), box.fn === NONE ? "" : this.model.describe(box.fn), figures];
  }

  /** @param {Box} box */
  #figure(box) {
    const { format } = this.model;
    const sides = this.#sides(box);
    return sides ? formatChange(sides.after - sides.before, format) : format(box.amount);
  }

  #draw() {
    const { state, matches, profile, whole } = this.model;
    const rows = whole > 0 ? this.#rows() : [];
    byId("flame-empty").textContent =
      whole > 0 ? "" : `No ${MEASURES[state.measure].noun} to show.`;
    byId("zoomed").hidden = this.zoom === this.boxes.root;
    byId("zoom-name").textContent = this.#name(this.zoom);
    this.#surface.setHeight(rows.length * BOX_PX);
    const context = this.#surface.begin();
    const [first, last] = this.#surface.rowsInSight(BOX_PX);
    byId("flame-panel").classList.toggle("deeper", rows.length > last);
    const colours = themeColours(profile, state.dark);
    const hasFocus = this.#surface.scroller.matches(":focus-visible");
    const changes = profile.changes?.[state.view];

    for (const box of rows.slice(first, last).flat()) {
      const [start, span] = this.#span(box);
      const left = span > 3 ? Math.round(start) : start;
      const width = span > 3 ? Math.round(start + span) - left - 1 : span * 0.8;
      const top = box.depth * BOX_PX;
      const sides = this.#sides(box);
      const faded = matches ? !matches[box.fn] : box.depth < this.zoom.depth;
      context.globalAlpha = faded ? 0.3 : 1;
      context.fillStyle =
        sides && changes
          ? changeColour(relativeChange(changes, sides), colours.change)
          : (colours.fills[profile.functions.kind[box.fn]] ?? colours.neutral);
      if (width < LABEL_MIN_PX) {
        context.fillRect(left, top, width, BOX_PX - 1);
      } else {
        context.beginPath();
        context.roundRect(left, top, width, BOX_PX - 1, 2);
        context.fill();
      }
      const outlined = box.fn === state.fn || (box === this.cursor && hasFocus);
      if (width < LABEL_MIN_PX && !outlined) continue;
      context.globalAlpha = faded ? 0.65 : 1;
      context.fillStyle = context.strokeStyle = colours.ink;
      if (width >= LABEL_MIN_PX) this.#label(context, box, left + 4, top + BOX_PX / 2, width - 7);
      if (outlined) {
        const line = (context.lineWidth = box === this.cursor ? 2 : 1);
        context.strokeRect(left + line / 2, top + line / 2, width - line, BOX_PX - 1 - line);
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  #label(context, box, x, y, room) {
    const name = fitText(context, this.#name(box), room);
    context.fillText(name, x, y);
    context.globalAlpha *= 0.75;
    const figure = this.#figure(box);
    const taken = context.measureText(name).width + 8;
    const spare = room - taken - context.measureText(figure).width;
    if (spare < 0) return;
    context.fillText(figure, x + taken, y);
    // Where a call crosses into another library, colour alone may not show it.
    const { library } = this.model.profile.functions;
    const entered = library[box.fn] === library[box.parent?.fn ?? NONE] ? "" : library[box.fn];
    const { width } = context.measureText(entered);
    if (width + 16 < spare) context.fillText(entered, x + room - width - 1, y);
  }
}
