// The flame graph: a box for each node of the call tree, redrawn at every zoom.
'use strict';

const ROW_HEIGHT = 20;
const THIN_ROW_HEIGHT = 4;

/** Of a graph with more, the outer ones are drawn; a zoom goes further. */
const MOST_BOXES = 8000;

// As shares of the width. Rows that hold only slivers are thin.
const SLIVER = 0.007;
const NARROWEST_BOX = 0.0005;
const NARROWEST_LABEL = 0.02;

/** @typedef {{node: CallNode, left: number, width: number}} Place */

class FlameGraph {
  /** @param {HTMLElement} area @param {HTMLButtonElement} reset @param {CallNode} root */
  constructor(area, reset, root) {
    this.area = area;
    this.reset = reset;
    this.root = root;
    this.zoomed = root;
    /** @type {WeakMap<EventTarget, CallNode>} */
    this.nodes = new WeakMap();
    area.addEventListener('click', (event) => this.zoom(this.nodeAt(event) ?? this.zoomed));
    offerTips(area, (event) => this.describe(this.nodeAt(event)));
    reset.addEventListener('click', () => this.zoom(root));
    this.draw();
  }

  /** @param {Event} event @returns {CallNode | undefined} */
  nodeAt(event) {
    return event.target ? this.nodes.get(event.target) : undefined;
  }

  /** @param {CallNode} node @returns {void} */
  zoom(node) {
    this.zoomed = node;
    this.draw();
  }

  /** @param {Place} place @param {(depth: number) => number} topOf @returns {HTMLElement} */
  box({ node, left, width }, topOf) {
    const func = profile.functions[node.func];
    const label = width < NARROWEST_LABEL ? '' : (func?.name ?? 'all');
    const box = element('div', matches.has(node.func) ? 'match' : '', label);
    box.classList.toggle('above', node.depth < this.zoomed.depth);
    box.style.left = `${100 * left}%`;
    box.style.width = `${100 * width}%`;
    box.style.top = `${topOf(node.depth)}px`;
    box.style.height = `${topOf(node.depth + 1) - topOf(node.depth) - 1}px`;
    box.style.background = func?.colour ?? '#d5d9e0';
    this.nodes.set(box, node);
    return box;
  }

  /** @returns {Place[]} the zoomed node, its callees that are wide enough to see, and its callers */
  layOut() {
    const places = [{ node: this.zoomed, left: 0, width: 1 }];
    for (let { node, left } of places) {
      for (const child of node.children) {
        const width = child.total / this.zoomed.total;
        if (width >= NARROWEST_BOX && places.length < MOST_BOXES) places.push({ node: child, left, width });
        left += width;
      }
    }
    for (let node = this.zoomed.parent; node; node = node.parent) places.push({ node, left: 0, width: 1 });
    return places;
  }

  /** @returns {void} */
  draw() {
    const places = this.layOut();
    let rows = 0;
    let tallRows = 0;
    for (const { node, width } of places) {
      rows = Math.max(rows, node.depth + 1);
      if (width > SLIVER) tallRows = Math.max(tallRows, node.depth + 1);
    }
    /** @param {number} depth */
    const topOf = (depth) =>
      Math.min(depth, tallRows) * ROW_HEIGHT + Math.max(depth - tallRows, 0) * THIN_ROW_HEIGHT;
    const boxes = document.createDocumentFragment();
    for (const place of places) boxes.append(this.box(place, topOf));
    this.area.style.height = `${topOf(rows)}px`;
    this.area.replaceChildren(boxes);
    this.reset.disabled = this.zoomed === this.root;
  }

  /** @returns {void} */
  markMatches() {
    for (const box of this.area.children)
      box.classList.toggle('match', matches.has(this.nodes.get(box)?.func ?? -1));
  }

  /** @param {CallNode | undefined} node @returns {string} */
  describe(node) {
    if (!node) return '';
    return (
      `${describeFunction(node.func)}\ntotal ${percent(node.total)}, ${amount(node.total)}` +
      `\nself ${percent(node.self)}, ${amount(node.self)}`
    );
  }

  /** @returns {number} the weight of the stacks that hold a match, each counted once */
  matchedWeight() {
    let weight = 0;
    const pending = [this.root];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (matches.has(node.func)) weight += node.total;
      else for (const child of node.children) pending.push(child);
    }
    return weight;
  }
}
