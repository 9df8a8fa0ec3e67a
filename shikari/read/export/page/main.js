// Fills the page, and ties the search box to every section.
'use strict';

const callTree = unpackTree(profile.tree.nodes);
const flame = new FlameGraph(byId('flame'), /** @type {HTMLButtonElement} */ (byId('reset')), callTree);
const trees = [
  new TreeTable(byId('tree'), callTree, false),
  new TreeTable(byId('heavy'), unpackTree(profile.heavy.nodes), true),
];
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));

/** @param {string} text part of a function's name, in any letter case @returns {void} */
function search(text) {
  const wanted = text.trim().toLowerCase();
  matches.clear();
  profile.functions.forEach((func, id) => {
    if (wanted && func.name.toLowerCase().includes(wanted)) matches.add(id);
  });
  document.body.classList.toggle('searching', wanted !== '');
  byId('matches').textContent = wanted && `${matches.size} found, in ${percent(flame.matchedWeight())}`;
  for (const box of document.querySelectorAll('[data-function]'))
    box.classList.toggle('match', matches.has(Number(box.getAttribute('data-function'))));
  showTopFunctions(byId('top'), wanted !== '');
  flame.markMatches();
  for (const tree of trees) tree.draw();
}

searchBox.addEventListener('input', () => search(searchBox.value));
document.addEventListener('keydown', (event) => {
  if (event.key === '/' && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
  } else if (event.key === 'Escape') {
    searchBox.value = '';
    flame.zoom(callTree);
    search('');
  }
});

offerTips(byId('stacks'), (event) => {
  const box = /** @type {Element} */ (event.target).closest('[data-function]');
  return box ? describeFunction(Number(box.getAttribute('data-function'))) : '';
});

for (const name of /** @type {const} */ (['tree', 'heavy'])) {
  const { nodes, least } = profile[name];
  if (nodes.reduce((sum, [, , , self]) => sum + self, 0) < profile.total)
    byId(`${name}-cut`).textContent = `Branches under ${amount(least)} are left out.`;
}
for (const library of profile.libraries.slice(0, profile.legend))
  byId('legend').append(element('span', '', swatch(library.colour), library.name));
showListings(byId('listings'), byId('instructions'));
search(searchBox.value);
