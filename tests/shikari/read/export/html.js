// Uses HTML reports in Chromium as a reader would.
// node html.js CHROMIUM SHOP MANDELBROT WIDE [REPORTS THAT NEED ONLY LOAD...]
'use strict';
const assert = require('node:assert/strict');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

/** @typedef {import('playwright-core').Page} Page */

const SCRIPT_NAME = '</script><script>window.hacked=1</script>';

/** @param {Page} page @param {string} name @returns {import('playwright-core').Locator} */
const box = (page, name) => page.locator('#flame div').getByText(name, { exact: true }).first();

/** @param {Page} page @param {string} name @returns {Promise<number>} percent of the graph */
async function widthOf(page, name) {
  const part = await box(page, name).boundingBox();
  const whole = await page.locator('#flame').boundingBox();
  assert(part && whole);
  return Math.round((100 * part.width) / whole.width);
}

/** @param {Page} page @param {string} id @returns {Promise<string[]>} "self total name" */
function rowsOf(page, id) {
  return page.locator(`#${id} tbody tr`).evaluateAll((rows) =>
    rows.map((row) =>
      [0, 1, 3].map((at) => row.children[at].textContent?.replace(/[▾▸]/, '')).join(' ').trim()));
}

/** @param {Page} page @returns {Promise<void>} */
async function checkSummary(page) {
  assert.match(await page.title(), /<\/title><script>/);
  assert.match(await page.innerText('#facts'), /time\s+1(\.00)? s\s+events\s+1,000/);
  assert.match(await page.innerText('#summary'), /lost/);
  assert.deepEqual((await rowsOf(page, 'top')).slice(0, 2), ['30.0% 30.0% read_token', '20.0% 20.0% step']);
  assert.equal(await page.locator('#series svg').count(), 1);
}

/** @param {Page} page @returns {Promise<void>} */
async function checkZoom(page) {
  assert.equal(await widthOf(page, 'parse'), 40);
  await box(page, 'malloc').hover();
  assert.match(await page.innerText('#tip'), /malloc\nlibc.so.6\ntotal 10.0%, 100 ms/);
  await box(page, 'parse').click();
  assert.deepEqual([await widthOf(page, 'parse'), await widthOf(page, 'malloc')], [100, 25]);
  assert.equal(await box(page, 'worker').count(), 0);
  await page.click('#reset');
  assert.equal(await widthOf(page, 'worker'), 25);
}

/** @param {Page} page @returns {Promise<void>} */
async function checkSearch(page) {
  await page.keyboard.press('/');
  await page.keyboard.type('SOLVE');
  assert.equal(await page.innerText('#matches'), '1 found, in 25.0%');
  assert.equal(await page.locator('#flame .match').count(), 3);
  assert.equal(await page.locator('#stacks .match').count(), 3);
  await page.fill('#search', '<script>');
  assert.deepEqual(await rowsOf(page, 'top'), [`1.0% 1.0% ${SCRIPT_NAME}`]);
  await page.locator('#flame .match').hover();
  assert((await page.innerText('#tip')).startsWith(SCRIPT_NAME));
  await page.locator('#stacks .match').hover();
  assert((await page.innerText('#tip')).startsWith(SCRIPT_NAME));
  await page.keyboard.press('Escape');
  assert.equal(await page.locator('.match').count(), 0);
}

/** @param {Page} page @returns {Promise<void>} */
async function checkTrees(page) {
  assert.deepEqual((await rowsOf(page, 'tree')).slice(0, 3), ['73.0% main', '40.0% parse', '30.0% 30.0% read_token']);
  await page.locator('#tree button').first().click();
  assert.deepEqual((await rowsOf(page, 'tree')).slice(0, 2), ['73.0% main', '25.0% worker']);
  assert.deepEqual((await rowsOf(page, 'heavy')).slice(0, 3), ['30.0% 30.0% read_token', '30.0% parse', '30.0% main']);
  await page.locator('#heavy tr', { hasText: 'sys_write' }).getByRole('button').click();
  assert((await rowsOf(page, 'heavy')).join().includes('6.0% 6.0% sys_write,6.0% write,6.0% worker'));
}

/** @param {Page} page @returns {Promise<void>} */
async function checkCode(page) {
  await page.locator('#top a', { hasText: 'escape_time' }).click();
  const panel = page.locator('details', { has: page.locator('summary', { hasText: 'escape_time' }) });
  await panel.locator('tr.heat:visible', { hasText: 'steps < LIMIT && hypot(x, y)' }).waitFor();
  assert.equal(await panel.locator('.instruction:visible').count(), 0);
  await page.click('#instructions');
  await panel.locator('.instruction.heat:visible', { hasText: /(call|bl) .*hypot/ }).first().waitFor();
}

/** @param {Page} page @returns {Promise<void>} */
async function checkLargeProfile(page) {
  assert.match(await page.innerText('#stacks'), /narrowest boxes have no names/);
  assert((await page.locator('#stacks rect').count()) <= 15001);
  assert.equal(await page.locator('#heavy .twist').count(), 100);
  await page.locator('#heavy .action').click();
  assert.equal(await page.locator('#heavy .twist').count(), 200);
}

/**
 * @param {import('playwright-core').Browser} browser @param {string} path
 * @param {((page: Page) => Promise<void>)[]} checks @returns {Promise<void>}
 */
async function visit(browser, path, checks) {
  const page = await browser.newPage();
  const url = pathToFileURL(path).href;
  /** @type {string[]} */
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('request', (request) => request.url() === url || trouble.push(request.url()));
  page.setDefaultTimeout(120000);
  await page.goto(url);
  for (const check of checks) await check(page);
  assert.equal(await page.evaluate('window.hacked'), undefined);
  assert.deepEqual(trouble, []);
}

/** @param {string[]} paths @returns {Promise<void>} */
async function main([executablePath, shop, mandelbrot, wide, ...others]) {
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  try {
    await visit(browser, shop, [checkSummary, checkZoom, checkSearch, checkTrees]);
    await visit(browser, mandelbrot, [checkCode]);
    await visit(browser, wide, [checkLargeProfile]);
    for (const path of others) await visit(browser, path, []);
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
