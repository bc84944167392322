// The header, the notes, the switches, the search and the legend.
import { swatch } from "./columns.js";
import { byId, byIdAs, element, onKeys } from "./dom.js";
import { formatPercent, formatSeconds, plural } from "./format.js";
import { MEASURES, memo } from "./model.js";
import { NONE, ranked, sumGroups } from "./tree.js";

/** @typedef {import("./model.js").Model} Model */

/** @param {Model} model */
export function addHeader({ profile: { text } }) {
  byId("headline").textContent = text.headline[0];
  const [first, ...others] = text.notes;
  byId("notes").hidden = first === undefined;
  byId("first-note").textContent = first ?? "";
  byId("note-count").textContent = plural(text.notes.length, "note");
  byId("other-notes").append(...others.map((note) => element("li", {}, note)));
}

/** @param {Model} model */
export function addSwitches(model) {
  const radios = model.measures.map((measure) => {
    const radio = element("input", { type: "radio", name: "measure", value: measure });
    radio.onchange = () => model.update({ measure });
    const { label, noun } = MEASURES[measure];
    byId("measures").append(element("label", { title: `Widths show ${noun}` }, radio, label));
    return radio;
  });
  const inverted = byIdAs("inverted", HTMLInputElement);
  inverted.onchange = () => model.update({ inverted: inverted.checked });
  const plumbing = byIdAs("plumbing", HTMLInputElement);
  plumbing.onchange = () => model.update({ view: plumbing.checked ? "all" : "user" });
  const threads = addThreadMenu(model);
  byId("range").onclick = () => model.update({ range: null });

  model.watch(() => {
    const { state, range, profile } = model;
    for (const radio of radios) radio.checked = radio.value === state.measure;
    inverted.checked = state.inverted;
    plumbing.checked = state.view === "all";
    threads.value = state.threads;
    byId("range").hidden = !range;
    const ends = range?.map((time) => formatSeconds(time, profile.timeline.elapsed[0]));
    byId("range").textContent = ends?.join(" to ") ?? "";
  });
}

/** @param {Model} model */
function addThreadMenu(model) {
  const { pid, label } = model.profile.threads;
  const menu = byIdAs("threads", HTMLSelectElement);
  const processes = new Set(pid);
  menu.hidden = label.length < 2;
  menu.add(new Option(`All ${plural(label.length, "thread")}`, ""));
  if (processes.size > 1)
    for (const id of processes) menu.add(new Option(`Process ${id}`, `p${id}`));
  label.forEach((text, thread) => menu.add(new Option(text, `t${thread}`)));
  menu.onchange = () => model.update({ threads: menu.value });
  return menu;
}

/** @param {Model} model */
export function addSearch(model) {
  const input = byIdAs("search", HTMLInputElement);
  const summarise = memo(
    () => [model.sums, model.matches],
    () => {
      const { matches } = model;
      if (!matches) return { found: [], text: "" };
      const { tree, sums, whole } = model;
      const found = ranked(model.byFunction.total).filter((fn) => matches[fn]);
      const [amount] = sumGroups(tree, sums, 1, (node) =>
        matches[tree.fn[node]] ? 0 : NONE,
      ).total;
      const text = `${plural(found.length, "function")}, ${formatPercent(amount, whole)}`;
      return { found, text: found.length > 0 ? text : "No match" };
    },
  );
  input.oninput = () => model.update({ search: input.value });
  onKeys(input, {
    Enter: ({ shiftKey }) => {
      const { found } = summarise();
      const place = found.indexOf(model.state.fn);
      const next = found.at(shiftKey ? Math.max(place, 0) - 1 : (place + 1) % found.length);
      if (next !== undefined) model.choose(next);
    },
    Escape: () => {
      model.update({ search: "" });
      byId("flame").focus();
    },
  });
  model.watch(() => {
    if (input.value !== model.state.search) input.value = model.state.search;
    byId("found").textContent = summarise().text;
  });
}

/** @param {Model} model */
export function addLegend(model) {
  const { kinds, functions, changes } = model.profile;
  const fill = memo(
    () => [model.sums],
    () => {
      const { total } = model.byFunction;
      const present = new Set(functions.kind.filter((_, fn) => total[fn] > 0));
      const entries = changes
        ? ["less time", "no clear change", "more time"].map((label, place) => [
            element("span", { class: "swatch", style: `background: var(--change-${place})` }),
            label,
          ])
        : kinds.label.flatMap((label, kind) => (present.has(kind) ? [[swatch(kind), label]] : []));
      byId("legend").replaceChildren(...entries.map((entry) => element("li", {}, ...entry)));
    },
  );
  model.watch(fill);
}
