// The table of top functions and the two call trees.
'use strict';

const TOP_FUNCTIONS = 10;
const MOST_MATCHES = 200;
const CHILDREN_AT_A_TIME = 100;

/** A tree opens along the branches that hold at least this share of the profile. */
const OPEN_ABOVE = 0.1;
const TREE_LEVELS_OPEN = 100;
const HEAVY_LEVELS_OPEN = 2;

/**
 * @param {number} id @param {number} total @param {number} self @param {...Node} lead
 * @returns {HTMLElement}
 */
function functionRow(id, total, self, ...lead) {
  const func = profile.functions[id];
  const library = profile.libraries[func.library];
  const name = element('td', 'name', ...lead, linkToListing(id, func.name));
  name.title = func.name;
  return element('tr', matches.has(id) ? 'match' : '', shareCell(self), shareCell(total),
    element('td', 'number', amount(total)), name,
    element('td', 'library', swatch(library.colour), library.name));
}

/** @param {HTMLElement} body @returns {HTMLElement} */
function functionTable(body) {
  return table(['Self', 'Total', ''], ['Function', 'Library'], body);
}

/** @param {HTMLElement} area @param {boolean} searching @returns {void} */
function showTopFunctions(area, searching) {
  const rows = profile.functions
    .map((func, id) => ({ id, ...func }))
    .filter((func) => (searching ? matches.has(func.id) : func.self > 0))
    .sort((a, b) => b.self - a.self || b.total - a.total)
    .slice(0, searching ? MOST_MATCHES : TOP_FUNCTIONS)
    .map((func) => functionRow(func.id, func.total, func.self));
  area.replaceChildren(functionTable(element('tbody', '', ...rows)));
}

class TreeTable {
  /** @param {HTMLElement} area @param {CallNode} root @param {boolean} isHeavy */
  constructor(area, root, isHeavy) {
    const levels = isHeavy ? HEAVY_LEVELS_OPEN : TREE_LEVELS_OPEN;
    this.root = root;
    this.isHeavy = isHeavy;
    this.body = element('tbody', '');
    /** @type {Set<CallNode>} */
    this.open = new Set([root]);
    /** @type {Map<CallNode, number>} how many children show, where more were asked for */
    this.limits = new Map();
    for (const node of this.open) {
      for (const child of node.children)
        if (child.depth <= levels && child.total >= OPEN_ABOVE * root.total) this.open.add(child);
    }
    area.append(functionTable(this.body));
    this.draw();
  }

  /** @param {CallNode} node @returns {void} */
  toggle(node) {
    if (!this.open.delete(node)) {
      // One click passes through a chain of only children.
      let next = node;
      for (; next.children.length === 1 && next.depth < node.depth + TREE_LEVELS_OPEN; next = next.children[0])
        this.open.add(next);
      this.open.add(next);
    }
    this.draw(node);
  }

  /** @param {CallNode} node @returns {HTMLButtonElement} */
  twist(node) {
    const isOpen = this.open.has(node);
    const twist = element('button', 'twist', node.children.length ? (isOpen ? '▾' : '▸') : '');
    twist.style.marginLeft = `min(${(node.depth - 1) * 12}px, 60%)`;
    twist.disabled = node.children.length === 0;
    twist.ariaLabel = isOpen ? 'Collapse' : 'Expand';
    twist.addEventListener('click', () => this.toggle(node));
    return twist;
  }

  /** @param {CallNode} node @returns {(CallNode | HTMLElement)[]} then a row that asks for more */
  childrenOf(node) {
    const limit = this.limits.get(node) ?? CHILDREN_AT_A_TIME;
    if (node.children.length <= limit) return [...node.children];
    const more = element('button', 'action', `${node.children.length - limit} more`);
    more.addEventListener('click', () => {
      this.limits.set(node, limit + CHILDREN_AT_A_TIME);
      this.draw();
    });
    const cells = ['', '', '', more, ''].map((content) => element('td', '', content));
    return [...node.children.slice(0, limit), element('tr', '', ...cells)];
  }

  /** @param {CallNode} [focused] whose button keeps the keyboard @returns {void} */
  draw(focused) {
    const rows = document.createDocumentFragment();
    const pending = this.childrenOf(this.root).reverse();
    let focus;
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node instanceof HTMLElement) {
        rows.append(node);
        continue;
      }
      const twist = this.twist(node);
      if (node === focused) focus = twist;
      // At the top of the heavy tree, a node's weight is its function's own.
      const self = !this.isHeavy ? node.self : node.depth === 1 ? node.total : 0;
      rows.append(functionRow(node.func, node.total, self, twist));
      if (this.open.has(node)) pending.push(...this.childrenOf(node).reverse());
    }
    this.body.replaceChildren(rows);
    focus?.focus({ preventScroll: true });
  }
}
