// The tabs of the two lower panes, and the divider above them. A narrow page shows one pane.
import { swatch } from "./columns.js";
import { byId, element, onDrag, onKeys } from "./dom.js";
import { clamp, shorten } from "./format.js";
import { NONE } from "./tree.js";

/** @param {string} name */
export function showTab(name) {
  const chosen = byId(`${name}-tab`);
  for (const tab of tabsBeside(chosen)) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.id.replace("-tab", "-panel")).hidden = tab !== chosen;
  }
  byId("panes").dataset.front = chosen.closest("section")?.id;
}

/** @param {HTMLElement} tab */
function tabsBeside(tab) {
  return [...(tab.parentElement?.querySelectorAll("button") ?? [])].filter(({ hidden }) => !hidden);
}

export function showDetails() {
  byId("panes").dataset.front = "details";
}

/** @param {import("./model.js").Model} model */
export function addPanes(model) {
  const { own, functions, files } = model.profile;
  byId("lines-tab").hidden = !own.frame.some(Boolean);
  byId("source-tab").hidden = files.path.length === 1;
  showTab(files.text.some(Boolean) ? "source" : "calls");
  showTab("functions");

  for (const tab of byId("panes").querySelectorAll("button")) {
    tab.onclick = () => {
      showTab(tab.id.replace("-tab", ""));
      model.update({});
    };
    const step = (/** @type {number} */ by) => {
      const tabs = tabsBeside(tab);
      const next = tabs[(tabs.indexOf(tab) + by + tabs.length) % tabs.length];
      next.click();
      next.focus();
    };
    onKeys(tab, { ArrowLeft: () => step(-1), ArrowRight: () => step(1) });
  }

  model.watch(() => {
    const { fn } = model.state;
    const title = fn === NONE ? "" : shorten(functions.symbol[fn] || functions.name[fn], 2000);
    byId("chosen").title = title;
    byId("chosen").replaceChildren(
      ...(fn === NONE
        ? []
        : [
            swatch(functions.kind[fn]),
            element("b", {}, functions.name[fn]),
            element("small", {}, model.describe(fn)),
          ]),
    );
  });
  addDivider();
}

function addDivider() {
  const divider = byId("divider");
  const resize = (/** @type {number} */ pixels) => {
    const percent = Math.round(clamp((100 * pixels) / innerHeight, 8, 75));
    byId("panes").style.height = `${percent}vh`;
    divider.setAttribute("aria-valuenow", String(percent));
  };
  const grow = (/** @type {number} */ by) => resize(byId("panes").offsetHeight + by * innerHeight);
  onDrag(divider, (_start, now) => resize(innerHeight - now.clientY));
  onKeys(divider, { ArrowUp: () => grow(0.05), ArrowDown: () => grow(-0.05) });
}
