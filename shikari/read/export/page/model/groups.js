// What the rows of a flat profile can stand for, as with `shikari report --by`.
import { BUILT_IN, NONE } from './data.js';
import { libraryOf, shortName } from './profile.js';

/** @import { Thread } from './data.js' */
/** @import { Profile } from './profile.js' */
/** @import { Step } from './state.js' */

/**
 * @typedef {object} Heading  What a row is called.
 * @property {string} name
 * @property {string} aside  its library, its ID or its line
 * @property {number} func  or NONE
 * @property {Step} [step]  keeps only what the row stands for
 *
 * @typedef {object} Grouping
 * @property {'function' | 'site' | 'sample'} of  what `rowOf` takes
 * @property {(id: number) => number} rowOf
 * @property {number} count
 * @property {(row: number) => Heading} heading
 */

/**
 * @param {Grouping['of']} of @param {number} count of IDs
 * @param {(id: number) => string | number} keyOf @param {(id: number) => Heading} headingOf
 * @returns {Grouping}
 */
function groupByKey(of, count, keyOf, headingOf) {
  /** @type {Map<string | number, number>} */
  const rows = new Map();
  /** @type {number[]} */
  const examples = [];
  const rowOfId = Int32Array.from({ length: count }, (_, id) => {
    const key = keyOf(id);
    if (!rows.has(key)) rows.set(key, examples.push(id) - 1);
    return rows.get(key) ?? 0;
  });
  return {
    of,
    rowOf: (id) => rowOfId[id],
    count: rows.size,
    heading: (row) => headingOf(examples[row]),
  };
}

/** @param {Profile} profile @param {number} func @returns {Heading} */
export function functionHeading(profile, func) {
  return { name: shortName(profile, func), aside: libraryOf(profile, func), func };
}

/**
 * @param {string} kind @param {string} name @param {string} [argument] @param {string} [aside]
 * @returns {Heading}
 */
function stepHeading(kind, name, argument = name, aside = '') {
  return { name: name || '(none)', aside, func: NONE, step: { kind, argument } };
}

/** @param {Profile} profile @param {string} by @returns {Grouping | undefined} */
function groupStacks(profile, by) {
  const { functions, sites, texts, sameOfSite } = profile;
  const library = (/** @type {number} */ site) => libraryOf(profile, sites.func[site]);
  const file = (/** @type {number} */ site) => texts[sites.file[site]];
  if (by === 'function')
    return {
      of: 'function',
      rowOf: (func) => func,
      count: functions.length,
      heading: (func) => functionHeading(profile, func),
    };
  if (by === 'library')
    return groupByKey(
      'function',
      functions.length,
      (func) => libraryOf(profile, func) || func,
      (func) =>
        libraryOf(profile, func)
          ? stepHeading('focus-library', libraryOf(profile, func))
          : functionHeading(profile, func),
    );
  if (by === 'file')
    return groupByKey(
      'site',
      sites.func.length,
      (site) => (site < BUILT_IN ? site : `${sites.file[site]} ${library(site)}`),
      (site) =>
        site < BUILT_IN
          ? functionHeading(profile, site)
          : { name: file(site) || '(none)', aside: library(site), func: NONE },
    );
  if (by === 'line')
    return groupByKey(
      'site',
      sites.func.length,
      (site) => `${sameOfSite[site]} ${sites.file[site]} ${sites.line[site]}`,
      (site) => ({
        ...functionHeading(profile, sameOfSite[site]),
        aside: sites.line[site]
          ? `${file(site).replace(/.*\//, '')}:${sites.line[site]}`
          : library(site),
      }),
    );
  return undefined;
}

/**
 * @type {Map<string, [(thread: Thread) => string, (thread: Thread) => Heading]>} a key and a
 *   heading
 */
const THREAD_GROUPS = new Map([
  [
    'thread',
    [
      (t) => `${t.origin} ${t.tid} ${t.name}`,
      (t) => stepHeading('thread', t.name, `${t.tid}`, `${t.tid}`),
    ],
  ],
  [
    'process',
    [
      (t) => `${t.origin} ${t.pid} ${t.process}`,
      (t) => stepHeading('process', t.process, `${t.pid}`, `${t.pid}`),
    ],
  ],
  ['host', [(t) => t.host, (t) => stepHeading('host', t.host)]],
  ['rank', [(t) => t.rank, (t) => stepHeading('rank', t.rank)]],
]);

/** @param {Profile} profile @param {string} by @returns {Grouping} */
function groupSamples({ samples, threads, texts, details }, by) {
  const count = samples.node.length;
  const [threadKey, threadHeading] = THREAD_GROUPS.get(by) ?? [];
  if (threadKey && threadHeading) {
    const keys = threads.map(threadKey);
    return groupByKey(
      'sample',
      count,
      (id) => keys[samples.thread[id]],
      (id) => threadHeading(threads[samples.thread[id]]),
    );
  }
  if (by === 'cpu')
    return groupByKey(
      'sample',
      count,
      (id) => samples.cpu[id],
      (id) =>
        samples.cpu[id] === NONE
          ? { name: '(none)', aside: '', func: NONE }
          : stepHeading('cpu', `${samples.cpu[id]}`),
    );
  if (by === 'region')
    return groupByKey(
      'sample',
      count,
      (id) => samples.region[id],
      (id) =>
        samples.region[id]
          ? stepHeading('region', texts[samples.region[id]])
          : { name: '(none)', aside: '', func: NONE },
    );
  const column = by === 'label' ? samples.label : samples.details[details.indexOf(by)];
  return groupByKey(
    'sample',
    count,
    (id) => column[id],
    (id) => {
      const text = texts[column[id]];
      return by === 'label'
        ? stepHeading('label', text)
        : stepHeading('where', text, `${by}=${text}`);
    },
  );
}

/** @param {Profile} profile @param {string} by one of groupNames() @returns {Grouping} */
export const buildGrouping = (profile, by) => groupStacks(profile, by) ?? groupSamples(profile, by);

/**
 * The groupings that say something about this profile.
 * @param {Profile} profile @returns {string[]}
 */
export function groupNames(profile) {
  const { isComparison, recordings, samples, threads, details, texts, options } = profile;
  if (isComparison) return options.includes('--by') ? ['function'] : ['function', 'library'];
  if (recordings[0].holdsSizes) return ['function', 'library', ...details];
  const varies = (/** @type {'host' | 'rank'} */ field) =>
    threads.some((thread) => thread[field] !== threads[0][field]);
  return [
    'function',
    'library',
    'file',
    'line',
    'thread',
    'process',
    ...(samples.cpu.some((cpu) => cpu !== NONE) ? ['cpu'] : []),
    ...(samples.label.some((label) => texts[label]) ? ['label'] : []),
    ...(samples.region.some(Boolean) ? ['region'] : []),
    ...(varies('host') ? ['host'] : []),
    ...(varies('rank') ? ['rank'] : []),
    ...details,
  ];
}
