// Starts the page, and holds what belongs to all of it: the theme and the shortcuts.
import { readProfile } from "./data.js";
import { byId, byIdAs, onKeys } from "./dom.js";
import { Flame } from "./flame.js";
import { addCalls, addFunctions } from "./functions.js";
import { Model, memo } from "./model.js";
import { addPanes, showDetails } from "./panes.js";
import { addLines, addSource } from "./source.js";
import { Timeline } from "./timeline.js";
import { addHeader, addLegend, addSearch, addSwitches } from "./toolbar.js";

/** @param {Model} model */
function addTheme(model) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = memo(
    () => [model.state.dark],
    () => {
      const { dark } = model.state;
      const { dataset, style } = document.documentElement;
      const theme = (dataset.theme = dark ? "dark" : "light");
      const { kinds, change } = model.profile;
      kinds[theme].forEach((colour, kind) => style.setProperty(`--kind-${kind}`, colour));
      change[theme].forEach((colour, place) => style.setProperty(`--change-${place}`, colour));
      byId("theme").setAttribute("aria-pressed", String(dark));
    },
  );
  model.watch(apply);
  system.onchange = () => model.update({ dark: system.matches });
  byId("theme").onclick = () => model.update({ dark: !model.state.dark });
  model.update({ dark: system.matches });
}

/**
 * @param {Model} model
 * @param {Flame} flame
 */
function addShortcuts(model, flame) {
  const help = byIdAs("help", HTMLDialogElement);
  byId("show-help").onclick = () => help.showModal();
  byId("close-help").onclick = () => help.close();
  const press = (/** @type {string} */ id) => () => byId(id).click();
  // Keys that are typed into these, or that close the help, are not shortcuts.
  for (const id of ["search", "threads", "help"]) {
    byId(id).addEventListener("keydown", (event) => event.stopPropagation());
  }
  onKeys(document, {
    "?": press("show-help"),
    "/": () => byIdAs("search", HTMLInputElement).select(),
    f: () => byId("flame").focus(),
    i: press("inverted"),
    p: press("plumbing"),
    t: press("theme"),
    m: () => {
      const { measures, state } = model;
      model.update({ measure: measures[(measures.indexOf(state.measure) + 1) % measures.length] });
    },
    Escape: () => {
      model.update({ range: null, threads: "", search: "" });
      flame.reset();
    },
  });
}

function start() {
  const model = new Model(readProfile(byId("profile").textContent ?? ""));
  // Panels are told of a change in this order, and the canvases need the theme.
  addTheme(model);
  addHeader(model);
  addPanes(model);
  addLines(model, showDetails);
  addFunctions(model, showDetails);
  addCalls(model);
  addSource(model);
  addSwitches(model);
  addSearch(model);
  addLegend(model);
  new Timeline(model);
  addShortcuts(model, new Flame(model, showDetails));
  model.update({});
  document.body.removeAttribute("aria-busy");
}

start();
