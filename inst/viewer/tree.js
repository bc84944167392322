// The call tree, and sums over it. Nothing recurses: a stack may be 30,000 frames deep.

/**
 * Nodes are numbered depth first from a root, 0, which has no frame. So the nodes beneath `n` are
 * those from `n + 1` to just before `end[n]`.
 * @typedef {object} Tree
 * @property {import("./data.js").View} view
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} frame
 * @property {Int32Array} fn
 * @property {Int32Array} leaf The last node of each stack.
 *
 * @typedef {{self: Float64Array, total: Float64Array}} Sums
 */

export const NONE = -1;

/**
 * @param {import("./data.js").View} view
 * @param {Int32Array} fnOfFrame
 * @returns {Tree}
 */
export function buildTree(view, fnOfFrame) {
  const { up, frame: frameOfRow } = view.nodes;
  const count = up.length + 1;
  const [size, number, next, parent, end, frame, fn] = Array.from(
    { length: 7 },
    () => new Int32Array(count),
  );
  for (let row = count - 1; row > 0; row--) size[row - up[row - 1]] += ++size[row];
  next[0] = 1;
  end[0] = count;
  parent[0] = frame[0] = fn[0] = NONE;
  for (let row = 1; row < count; row++) {
    const above = row - up[row - 1];
    const node = (number[row] = next[above]);
    end[node] = next[above] += size[row];
    next[row] = node + 1;
    parent[node] = number[above];
    frame[node] = frameOfRow[row - 1];
    fn[node] = fnOfFrame[frame[node]];
  }
  const leaf = view.stacks.node.map((row) => number[row + 1]);
  return { view, parent, end, frame, fn, leaf };
}

/**
 * @param {Tree} tree
 * @param {ArrayLike<number>} amounts One for each stack.
 * @returns {Sums} By node.
 */
export function sumNodes({ parent, leaf }, amounts) {
  const self = new Float64Array(parent.length);
  for (let stack = 0; stack < leaf.length; stack++) self[leaf[stack]] += amounts[stack];
  const total = self.slice();
  for (let node = parent.length - 1; node > 0; node--) total[parent[node]] += total[node];
  return { self, total };
}

/**
 * Sums by a grouping of nodes. A stack counts once in a group's total, however deep it recurses.
 * @param {Tree} tree
 * @param {Sums} sums By node.
 * @param {number} groups
 * @param {(node: number) => number} groupOf Gives a number below `groups`, or NONE.
 * @param {number[]} [nodes] The nodes that have a group, in order, if that is known.
 * @returns {Sums} By group.
 */
export function sumGroups({ end }, sums, groups, groupOf, nodes) {
  const self = new Float64Array(groups);
  const total = new Float64Array(groups);
  const countedUntil = new Int32Array(groups);
  const count = nodes ? nodes.length : end.length - 1;
  for (let place = 0; place < count; place++) {
    const node = nodes ? nodes[place] : place + 1;
    const group = sums.total[node] > 0 ? groupOf(node) : NONE;
    if (group === NONE) continue;
    self[group] += sums.self[node];
    if (node < countedUntil[group]) continue;
    total[group] += sums.total[node];
    countedUntil[group] = end[node];
  }
  return { self, total };
}

/**
 * The nodes of a function, in order.
 * @param {Tree} tree
 * @param {number} wanted
 */
export function nodesOf({ fn }, wanted) {
  const nodes = [];
  for (let node = fn.indexOf(wanted, 1); node > 0; node = fn.indexOf(wanted, node + 1))
    nodes.push(node);
  return nodes;
}

/**
 * @param {Tree} tree
 * @param {number} node
 */
export function childrenOf({ end }, node) {
  const children = [];
  for (let child = node + 1; child < end[node]; child = end[child]) children.push(child);
  return children;
}

/**
 * For each node, the innermost frame on the way to it that passes `test`, or NONE.
 * @param {Tree} tree
 * @param {(frame: number) => boolean} test
 */
export function innermost({ parent, frame }, test) {
  const found = new Int32Array(parent.length).fill(NONE);
  for (let node = 1; node < parent.length; node++) {
    found[node] = test(frame[node]) ? frame[node] : found[parent[node]];
  }
  return found;
}

/**
 * The places of the positive amounts, largest first.
 * @param {Float64Array} amounts
 */
export function ranked(amounts) {
  const places = [];
  for (let place = 0; place < amounts.length; place++) if (amounts[place] > 0) places.push(place);
  return places.sort((a, b) => amounts[b] - amounts[a]);
}
