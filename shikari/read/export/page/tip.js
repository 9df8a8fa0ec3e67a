// The note that follows the pointer over a picture.
'use strict';

/** @param {number} id @returns {string} */
function describeFunction(id) {
  const func = profile.functions[id];
  return func ? `${func.name}\n${profile.libraries[func.library].name}` : 'all';
}

/** @param {HTMLElement} area @param {(event: MouseEvent) => string} describe @returns {void} */
function offerTips(area, describe) {
  const tip = byId('tip');
  area.addEventListener('mouseleave', () => (tip.hidden = true));
  area.addEventListener('mousemove', (event) => {
    tip.textContent = describe(event);
    tip.hidden = tip.textContent === '';
    // Measured at the left edge, where nothing makes it wrap.
    tip.style.left = '0';
    const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24);
    const below = event.clientY + 18;
    const fits = below + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.max(left, 0)}px`;
    tip.style.top = `${fits ? below : event.clientY - tip.offsetHeight - 8}px`;
  });
}
