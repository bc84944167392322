// A canvas that fills a scrolling element, and draws only the part in sight.
import { element } from "./dom.js";

export class Surface {
  canvas = element("canvas", { "aria-hidden": true });
  #content = element("div", {}, this.canvas);

  /**
   * @param {HTMLElement} scroller
   * @param {() => void} draw Called when another part comes into sight.
   */
  constructor(scroller, draw) {
    this.scroller = scroller;
    scroller.append(this.#content);
    scroller.addEventListener("scroll", draw);
    new ResizeObserver(draw).observe(scroller);
  }

  get width() {
    return this.scroller.clientWidth;
  }

  /** @param {number} pixels */
  setHeight(pixels) {
    this.#content.style.height = `${pixels}px`;
  }

  /** A cleared context whose coordinates are those of the whole content. */
  begin() {
    const { canvas, scroller, width } = this;
    const height = Math.min(scroller.clientHeight, this.#content.offsetHeight);
    const ratio = devicePixelRatio;
    canvas.width = Math.round(width * ratio);
    canvas.height = Math.round(height * ratio);
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(ratio, 0, 0, ratio, 0, -Math.round(scroller.scrollTop * ratio));
    context.font = `12px ${getComputedStyle(scroller).fontFamily}`;
    context.textBaseline = "middle";
    return context;
  }

  /**
   * The first row in sight, and the one after the last.
   * @param {number} rowPixels
   */
  rowsInSight(rowPixels) {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / rowPixels));
    return [first, Math.ceil((scrollTop + clientHeight) / rowPixels)];
  }

  /** @param {MouseEvent} event */
  locate(event) {
    const { left, top } = this.#content.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }
}

/**
 * As much of a name as fits. A C++ name loses its scopes first, since its end says the most.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} pixels
 */
export function fitText(context, name, pixels) {
  const fits = (/** @type {string} */ text) => context.measureText(text).width <= pixels;
  let text = name.slice(0, 400);
  while (!fits(text) && /^…?[\w.]+::./.test(text)) {
    text = `…${text.slice(text.indexOf("::") + 2)}`;
  }
  if (fits(text)) return text;
  let length = Math.floor((text.length * pixels) / context.measureText(text).width);
  while (length > 1 && !fits(`${text.slice(0, length)}…`)) length--;
  return length > 1 ? `${text.slice(0, length)}…` : "";
}
