// The flame graph: a box for each node of the call tree, redrawn at every zoom.
'use strict';

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 0.0005;
const NARROWEST_LABEL = 0.02;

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

  /** @param {CallNode} node @param {number} left @param {number} width @returns {HTMLElement} */
  box(node, left, width) {
    const func = profile.functions[node.func];
    const label = width < NARROWEST_LABEL ? '' : (func?.name ?? 'all');
    const box = element('div', matches.has(node.func) ? 'match' : '', label);
    box.style.left = `${100 * left}%`;
    box.style.width = `${100 * width}%`;
    box.style.top = `${node.depth * ROW_HEIGHT}px`;
    box.style.background = func?.colour ?? '#d5d9e0';
    this.nodes.set(box, node);
    return box;
  }

  /** @returns {void} */
  draw() {
    const boxes = document.createDocumentFragment();
    for (let node = this.zoomed.parent; node; node = node.parent)
      boxes.appendChild(this.box(node, 0, 1)).classList.add('above');

    const whole = this.zoomed.total || 1;
    const pending = [{ node: this.zoomed, left: 0 }];
    let deepest = 0;
    for (let next = pending.pop(); next; next = pending.pop()) {
      let { node, left } = next;
      boxes.append(this.box(node, left, node.total / whole));
      deepest = Math.max(deepest, node.depth);
      for (const child of node.children) {
        if (child.total / whole >= NARROWEST_BOX) pending.push({ node: child, left });
        left += child.total / whole;
      }
    }
    this.area.style.height = `${(deepest + 1) * ROW_HEIGHT}px`;
    this.area.replaceChildren(boxes);
    this.reset.disabled = this.zoomed === this.root;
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
