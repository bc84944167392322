// A table of any length, which makes elements only for the rows near those in sight.
import { element, onKeys, scrollToShow } from "./dom.js";
import { clamp } from "./format.js";

/**
 * A row is a number, whose meaning is up to the grid's owner.
 * @typedef {object} Column
 * @property {string} title
 * @property {"figure" | "text" | "aside" | "number" | "code"} style
 * @property {(row: number) => (Node | string)[]} cell
 * @property {(row: number) => number | string} [key] Makes the column sortable.
 *
 * @typedef {object} Content
 * @property {Column[]} columns
 * @property {number[]} rows
 * @property {string} empty What to say when there are no rows.
 */

const GRID_ROW_PX = 22;
const GRID_SPARE_ROWS = 10;

export class Grid {
  /** @type {Content} */
  #content = { columns: [], rows: [], empty: "" };
  /** @type {{title: string, descending: boolean} | null} */
  #order = null;
  #head = element("div", { role: "row", class: "head", "aria-rowindex": 1 });
  #body = element("div", { role: "rowgroup", class: "body" });
  /** @type {number[]} */
  #rows = [];
  #cursor = -1;
  #drawn = "";

  /**
   * @param {HTMLElement} scroller
   * @param {(row: number) => void} open Called on a click or Enter.
   * @param {(row: number) => void} [visit] Called when a key moves to a row.
   */
  constructor(scroller, open, visit = () => {}) {
    this.scroller = scroller;
    scroller.setAttribute("role", "grid");
    scroller.tabIndex = 0;
    scroller.append(this.#head, this.#body);
    scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(scroller);
    this.#body.onclick = (event) => {
      const place = Math.floor(
        (event.clientY - this.#body.getBoundingClientRect().top) / GRID_ROW_PX,
      );
      if (place >= this.#rows.length || getSelection()?.isCollapsed === false) return;
      this.#moveTo(place);
      open(this.#rows[place]);
    };
    const step = (/** @type {number} */ by) => {
      if (this.#rows.length === 0) return;
      this.#moveTo(clamp(this.#cursor + by, 0, this.#rows.length - 1));
      visit(this.#rows[this.#cursor]);
    };
    const page = () => Math.floor(scroller.clientHeight / GRID_ROW_PX) - 1;
    onKeys(scroller, {
      ArrowUp: () => step(-1),
      ArrowDown: () => step(1),
      PageUp: () => step(-page()),
      PageDown: () => step(page()),
      Home: () => step(-Infinity),
      End: () => step(Infinity),
      Enter: () => this.#cursor >= 0 && open(this.#rows[this.#cursor]),
    });
    onKeys(this.#head, { Enter: ({ target }) => target instanceof HTMLElement && target.click() });
  }

  /**
   * @param {Content} content
   * @returns The rows, in the order shown.
   */
  show(content) {
    const current = this.#rows[this.#cursor];
    const { columns, rows } = (this.#content = content);
    const order = this.#order;
    const key = columns.find(({ title }) => title === order?.title)?.key;
    this.#rows = order && key ? sortRows(rows, key, order.descending) : rows;
    this.#cursor = this.#rows.indexOf(current);
    this.#head.replaceChildren(...columns.map((column) => this.#heading(column)));
    this.#body.style.height = `${rows.length * GRID_ROW_PX}px`;
    this.#body.dataset.empty = content.empty;
    this.scroller.setAttribute("aria-rowcount", String(rows.length + 1));
    this.#drawn = "";
    this.#draw();
    return this.#rows;
  }

  /**
   * Marks a row, if it is there, and brings it into sight.
   * @param {number} row
   */
  reveal(row, centre = false) {
    const place = this.#rows.indexOf(row);
    const above = Math.floor(this.scroller.clientHeight / GRID_ROW_PX / 2) - 1;
    if (centre) this.scroller.scrollTop = (place - above) * GRID_ROW_PX;
    if (place !== this.#cursor) this.#moveTo(place);
  }

  /**
   * @param {string} title
   * @param {boolean} descending
   */
  sortBy(title, descending) {
    this.#order = { title, descending };
    this.show(this.#content);
    this.scroller.scrollTop = 0;
  }

  /** @param {number} place */
  #moveTo(place) {
    this.#cursor = place;
    if (place >= 0) scrollToShow(this.scroller, place * GRID_ROW_PX, (place + 2) * GRID_ROW_PX);
    this.#draw();
  }

  /** @param {Column} column */
  #heading(column) {
    const { title, style } = column;
    const heading = element("div", { role: "columnheader", class: style });
    if (!column.key) {
      heading.append(title);
      return heading;
    }
    const order = this.#order?.title === title ? this.#order : null;
    if (order) heading.setAttribute("aria-sort", order.descending ? "descending" : "ascending");
    const button = element("button", {}, title);
    button.onclick = () => {
      this.sortBy(title, order ? !order.descending : style === "figure");
      this.#head.children[this.#content.columns.indexOf(column)].querySelector("button")?.focus();
    };
    heading.append(button);
    return heading;
  }

  #draw() {
    const { scrollTop, clientHeight, id } = this.scroller;
    if (clientHeight === 0) return;
    const chunk = (/** @type {number} */ y) => Math.floor(y / GRID_ROW_PX / GRID_SPARE_ROWS);
    const first = Math.max(0, chunk(scrollTop) - 1) * GRID_SPARE_ROWS;
    const last = (chunk(scrollTop + clientHeight) + 2) * GRID_SPARE_ROWS;
    if (this.#drawn !== `${first} ${last}`) {
      this.#drawn = `${first} ${last}`;
      const rows = this.#rows
        .slice(first, last)
        .map((row, offset) =>
          element(
            "div",
            { role: "row", id: `${id}-${first + offset}`, "aria-rowindex": first + offset + 2 },
            ...this.#content.columns.map(({ style, cell }) =>
              element("div", { role: "gridcell", class: style }, ...cell(row)),
            ),
          ),
        );
      this.#body.style.paddingTop = `${first * GRID_ROW_PX}px`;
      this.#body.replaceChildren(...rows);
    }
    this.scroller.removeAttribute("aria-activedescendant");
    [...this.#body.children].forEach((row, offset) => {
      const chosen = first + offset === this.#cursor;
      row.setAttribute("aria-selected", String(chosen));
      if (chosen) this.scroller.setAttribute("aria-activedescendant", row.id);
    });
  }
}

/**
 * @param {number[]} rows
 * @param {(row: number) => number | string} key
 * @param {boolean} descending
 */
function sortRows(rows, key, descending) {
  const sign = descending ? -1 : 1;
  return rows
    .map((row) => ({ row, value: key(row) }))
    .sort((a, b) => (a.value === b.value ? 0 : a.value < b.value ? -sign : sign))
    .map(({ row }) => row);
}
