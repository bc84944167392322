// Colours for the canvases. R/palette.R has those of code, and page.css the rest.

/** @typedef {import("./data.js").Profile} Profile */

/**
 * @param {Profile} profile
 * @param {boolean} dark
 */
export function themeColours(profile, dark) {
  const style = getComputedStyle(document.documentElement);
  const [ink, paper, neutral, accent] = ["ink", "paper", "neutral", "accent"].map((name) =>
    style.getPropertyValue(`--${name}`),
  );
  const theme = dark ? "dark" : "light";
  return {
    ink,
    paper,
    neutral,
    accent,
    fills: profile.kinds[theme],
    change: profile.change[theme],
  };
}

/**
 * How much a time changed, from -1 (all gone) to 1 (all new), or 0 if that may be noise.
 * @param {import("./data.js").Changes} changes
 * @param {{before: number, after: number}} sides
 */
export function relativeChange({ noise: [sampling, runToRun] }, { before, after }) {
  const pooled = (before + after) / 2;
  const noise = Math.sqrt(pooled * (sampling + runToRun * pooled));
  const change = after - before;
  return Math.abs(change) > noise ? change / Math.max(before, after) : 0;
}

/**
 * @param {number} change From relativeChange().
 * @param {string[]} colours For less, the same and more, as "#rrggbb".
 */
export function changeColour(change, [less, same, more]) {
  const channels = [1, 3, 5].map((at) => {
    const [from, to] = [same, change < 0 ? less : more].map((colour) =>
      parseInt(colour.slice(at, at + 2), 16),
    );
    return Math.round(from + (to - from) * Math.sqrt(Math.abs(change)));
  });
  return `rgb(${channels})`;
}
