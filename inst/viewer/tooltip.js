// The note that follows the pointer.
import { byId, element } from "./dom.js";
import { clamp } from "./format.js";

const TOOLTIP_GAP_PX = 14;

/**
 * @param {HTMLElement} target
 * @param {(event: MouseEvent) => string[]} explain A heading and further lines, or nothing.
 */
export function addTooltip(target, explain) {
  const tip = byId("tooltip");
  target.addEventListener("mousemove", (event) => {
    const lines = event.buttons ? [] : explain(event).filter(Boolean);
    tip.hidden = lines.length === 0;
    tip.replaceChildren(...lines.map((line) => element("div", {}, line)));
    const x = clamp(event.clientX + TOOLTIP_GAP_PX, 0, innerWidth - tip.offsetWidth - 4);
    const below = event.clientY + TOOLTIP_GAP_PX;
    const fitsBelow = below + tip.offsetHeight < innerHeight;
    const y = fitsBelow ? below : event.clientY - TOOLTIP_GAP_PX - tip.offsetHeight;
    tip.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
  });
  for (const type of ["mouseleave", "scroll", "keydown", "dblclick"]) {
    target.addEventListener(type, () => (tip.hidden = true));
  }
}
