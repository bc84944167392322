// Just enough of R, C, C++ and Fortran to colour comments, strings and keywords.

/** @typedef {{text: string, style: string}} Token */

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const R_WORDS = "function if else for while repeat in next break return TRUE FALSE NULL NA";
const C_WORDS =
  "auto bool break case catch char class const continue default delete do double else enum " +
  "extern false float for if inline int long namespace new return sizeof static struct switch " +
  "template throw true try typedef typename unsigned using void while";
const FORTRAN_WORDS =
  "allocatable allocate call character contains continue deallocate dimension do double else " +
  "end enddo endif function if implicit integer intent logical module none parameter precision " +
  "real return subroutine then use while";

// The ending of a file's name, its comments, its keywords, and flags for the expression.
/** @type {[RegExp, string, string, string][]} */
const LANGUAGES = [
  [/\.(c|cc|cpp|cxx|h|hh|hpp)$/i, String.raw`//.*|/\*[^]*?(?:\*/|$(?![^]))`, C_WORDS, "gm"],
  [/\.f(or)?$/i, String.raw`^[c*].*|!.*`, FORTRAN_WORDS, "gmi"],
  [/\.f\d\d$/i, "!.*", FORTRAN_WORDS, "gmi"],
  [/(?:)/, "#.*", R_WORDS, "gm"],
];

/**
 * @param {string} path
 * @param {string} text
 * @returns {Token[][]} The tokens of each line.
 */
export function tokenise(path, text) {
  const [[, comment, words, flags]] = LANGUAGES.filter(([ending]) => ending.test(path));
  const keyword = String.raw`(?<![\w.])(?:${words.replaceAll(" ", "|")})(?![\w.])`;
  const pieces = text
    .replace(/\n$/, "")
    .split(new RegExp(`(${comment})|(${QUOTED})|(${keyword})`, flags));
  const styles = ["", "comment", "string", "keyword"];
  /** @type {Token[][]} */
  const lines = [[]];
  pieces.forEach((piece, place) => {
    piece?.split("\n").forEach((part, breaks) => {
      if (breaks > 0) lines.push([]);
      if (part) lines[lines.length - 1].push({ text: part, style: styles[place % styles.length] });
    });
  });
  return lines;
}
