// Making and finding elements. Strings only ever become text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function byIdAs(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} #${id}.`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return byIdAs(id, HTMLElement);
}

/**
 * Runs the action named by each key pressed in `target`.
 * @param {GlobalEventHandlers} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in actions)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key](event);
  });
}

/**
 * Follows a drag that starts on `target`, also once the pointer has left it.
 * @param {HTMLElement} target
 * @param {(start: PointerEvent, now: PointerEvent, done: boolean) => void} follow
 */
export function onDrag(target, follow) {
  target.addEventListener("pointerdown", (start) => {
    if (start.button !== 0) return;
    target.setPointerCapture(start.pointerId);
    target.onpointermove = (now) => follow(start, now, false);
    target.onpointerup = (now) => follow(start, now, true);
    target.onlostpointercapture = () => (target.onpointermove = target.onpointerup = null);
  });
}

/**
 * Tells screen readers of a change that is only drawn.
 * @param {string} text
 */
export function announce(text) {
  byId("announcer").textContent = text;
}

/**
 * Scrolls as little as will show the pixels from `top` to `bottom`.
 * @param {HTMLElement} scroller
 * @param {number} top
 * @param {number} bottom
 */
export function scrollToShow(scroller, top, bottom) {
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, bottom - scroller.clientHeight));
}
