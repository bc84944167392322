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
 * How much a time changed, from -1 (all gone) to 1 (all new), or 0 if that may be noise. The rule
 * is that of exceeds_noise() in R, which cannot know the boxes of every view.
 * @param {import("./data.js").Changes} changes
 * @param {{before: number, after: number}} sides
 */
export function relativeChange({ noise: [errors, sampleSeconds, runToRun] }, { before, after }) {
  const pooled = (before + after) / 2;
  const error = Math.sqrt(2 * pooled * sampleSeconds + (runToRun * pooled) ** 2);
  const change = after - before;
  return Math.abs(change) > errors * error ? change / Math.max(before, after) : 0;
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
