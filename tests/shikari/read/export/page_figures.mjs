// Puts the page's model in random states, on random profiles, and runs the command line that the
// page shows for each. Both must give the same rows.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Analyser } from '../../../../shikari/read/export/page/model/analysis.js';
import {
  heavyBranches,
  topDownBranches,
} from '../../../../shikari/read/export/page/model/branches.js';
import { isNoise } from '../../../../shikari/read/export/page/model/change.js';
import { commandLine } from '../../../../shikari/read/export/page/model/command.js';
import { unpack } from '../../../../shikari/read/export/page/model/data.js';
import {
  endingDetail,
  withDetailFrames,
} from '../../../../shikari/read/export/page/model/detail_frames.js';
import {
  formulaColumns,
  rowsForColumns,
} from '../../../../shikari/read/export/page/model/formula_columns.js';
import { groupNames } from '../../../../shikari/read/export/page/model/groups.js';
import { codeCosts } from '../../../../shikari/read/export/page/model/listing.js';
import { buildProfile, libraryOf } from '../../../../shikari/read/export/page/model/profile.js';
import { rangeText, roundRange } from '../../../../shikari/read/export/page/model/range.js';
import { STACK_STEPS } from '../../../../shikari/read/export/page/model/stack_steps.js';
import {
  addressOf,
  parseAddress,
  stepsOfView,
} from '../../../../shikari/read/export/page/model/state.js';

/** @import { Branch } from '../../../../shikari/read/export/page/model/branches.js' */
/** @import { Profile } from '../../../../shikari/read/export/page/model/profile.js' */
/** @import { State } from '../../../../shikari/read/export/page/model/state.js' */

const FRAMES = [
  'main',
  'parse',
  'solve',
  'solve+step',
  'parse+peek+step',
  "it's $odd *",
  'red%1b[31m',
  'libc.so.6!memcpy',
  'libc.so.6!malloc',
  'libz.so.1!deflate',
  'libz.so.1!parse',
];
const EVENTS = ['cycles', 'instructions', 'cache-misses'];
const FORMULAS = [
  'x = time / samples',
  'x=max(1, samples - 40) * -2 + seconds',
  'x={time} if samples >= 30 else 1 / (samples > 9)',
];

let seed = 1;
/** @param {number} count */
const below = (count) => (seed = (seed * 48271) % 0x7fffffff) % count;
/** @template T @param {T[]} choices */
const pick = (choices) => choices[below(choices.length)];

/** @param {string} line @param {string} [input] */
const shell = (line, input) =>
  execFileSync('bash', ['-c', line], {
    input,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 1 << 28,
  });

/** @param {string} path @param {string[]} events if any, they take the place of "time" */
function makeRandomRecording(path, events = []) {
  const frame = () =>
    pick(FRAMES).replace(/^[^!]*$/, (own) =>
      own.replace(/\+|$/g, (end) => `:${1 + below(3)}${end}`),
    );
  const lines = Array.from({ length: 120 }, () => {
    const frames = [
      ...(below(12) ? [] : ['[truncated]']),
      ...Array.from({ length: 1 + below(8) }, frame),
    ];
    const tid = 100 + below(6);
    const fields = {
      at: below(2e9),
      tid,
      pid: tid - (tid % 3),
      thread: `t${tid}`,
      cpu: below(3),
      label: pick(['', 'warm', 'a b']),
      path: pick(['', '/a=b', '/c']),
      region: pick(['', 'frame', 'frame/draw', 'draw', 'load/draw/text']),
      ...(events.length ? { event: pick(events), each: 1 + below(5000) } : {}),
    };
    return [
      below(30) ? frames.join(';') : '-',
      1 + below(9),
      ...Object.entries(fields).map((field) => field.join('=')),
    ].join('\t');
  });
  shell(
    `make_recording ${path}`,
    [
      ...(events.length ? [`#events\t${events}`] : ['#period\tsamples\t0', '#period\ttime\t0']),
      '#detail\tpath',
      ...lines,
      '',
    ].join('\n'),
  );
}

/** @param {string} command that writes a page */
async function load(command) {
  shell(`${command} -o page.html`);
  const [, packed] = /id="profile">([^<]*)</.exec(readFileSync('page.html', 'utf8')) ?? [];
  return new Analyser(buildProfile(await unpack(packed)));
}

/** One that the page's own rows, buttons or timeline would add. @param {Analyser} analyser */
function randomStep(analyser) {
  const { profile } = analyser;
  const func = 3 + below(profile.functions.length - 3);
  const from = below(15e8);
  if (below(3) || profile.isComparison) {
    const kind = pick([...STACK_STEPS.keys()]);
    return {
      kind,
      argument: kind.endsWith('-library')
        ? libraryOf(profile, func)
        : kind.includes('-')
          ? ''
          : profile.functions[func].name,
    };
  }
  if (below(2))
    return { kind: 'time', argument: rangeText(roundRange({ from, to: from + 3e8 + below(1e9) })) };
  const { heading, count } = analyser.grouping(
    pick(['thread', 'process', 'cpu', 'label', 'region', 'path']),
  );
  return heading(below(count)).step ?? randomStep(analyser);
}

/** @param {Analyser} analyser @param {Partial<State>} fixed @returns {State} */
function randomState(analyser, fixed) {
  const { profile } = analyser;
  const steps = Array.from({ length: below(4) }, () => randomStep(analyser));
  const state = {
    ...parseAddress(profile, ''),
    weight: pick(['', ...profile.weights.map(({ name }) => name)]),
    recursion: pick(['collapse', 'show']),
    steps,
    ...fixed,
  };
  assert.deepEqual(parseAddress(profile, addressOf(state)), state);
  return state;
}

/** @param {Profile} profile @param {number} func */
const nameOf = (profile, func) =>
  `${profile.functions[func].name} in ${profile.functions[func].detail ? '[unknown]' : libraryOf(profile, func)}`;
/** @param {{function: string, library: string}} row */
const nameIn = (row) => `${row.function.replace('\x1b', '\\x1b')} in ${row.library ?? ''}`;

/** @param {Profile} profile @param {Branch[]} branches @param {string} above @returns {string[]} */
function allBranches(profile, branches, above = '') {
  return branches.flatMap(({ func, total, children }) => {
    const path = `${above}/${nameOf(profile, func)}`;
    return [`${path} ${total}`, ...allBranches(profile, children(), path)];
  });
}

let rowsCompared = 0;

/**
 * @param {Analyser} analyser @param {State} state @param {string} more options
 * @param {(analysis: ReturnType<Analyser['analyse']>) => string[]} ofPage
 * @param {(rows: any[]) => string[]} ofCommand
 */
function assertSame(analyser, state, more, ofPage, ofCommand) {
  const line = `${commandLine(analyser.profile, state)} ${more} --format json`;
  const rows = shell(line)
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => JSON.parse(row));
  assert.deepEqual(
    ofPage(analyser.analyse(stepsOfView(state), state.weight)).sort(),
    ofCommand(rows).sort(),
    line,
  );
  rowsCompared += rows.length;
}

/** @param {Analyser} analyser @param {string} by @param {string} formula */
function checkFlat(analyser, by, formula) {
  const state = randomState(analyser, { view: 'flat', by, formula });
  const { heading } = analyser.grouping(by);
  const value = (/** @type {number | null} */ x) =>
    Number.isFinite(x) ? Number(x).toPrecision(5) : 'absent';
  const title = (/** @type {any} */ row) =>
    `${row[by === 'line' ? 'function' : by] ?? ''}`.replace('\x1b', '\\x1b') || '(none)';
  assertSame(
    analyser,
    state,
    '',
    (analysis) => {
      const columns = formulaColumns(analysis, by, formula);
      const column = columns.find(({ name }) => name === 'x');
      return rowsForColumns(analysis, by, columns).map(
        ({ id, self, total }) =>
          `${heading(id).name} ${self} ${total} ${value(column.value(id))} ${column.hasFewSamples(id) && Number.isFinite(column.value(id))}`,
      );
    },
    (rows) =>
      rows
        .filter((row) => row.total || EVENTS.some((event) => row[event]))
        .map(
          (row) =>
            `${title(row)} ${row.self} ${row.total} ${value(row.x)} ${row.x !== null && row.x_few_samples}`,
        ),
  );
}

/** @param {Analyser} recorded @param {'tree' | 'heavy'} view */
function checkTree(recorded, view) {
  const path = [''];
  const state = randomState(recorded, { view, by: pick(['function', 'path']) });
  const detail = endingDetail(recorded.profile, state);
  const analyser = detail ? new Analyser(withDetailFrames(recorded.profile, detail)) : recorded;
  assertSame(
    analyser,
    state,
    '',
    (analysis) =>
      allBranches(
        analyser.profile,
        (view === 'tree' ? topDownBranches : heavyBranches)(analysis.weighed()),
      ),
    (rows) =>
      rows.map(
        (row) => `${(path[row.depth] = `${path[row.depth - 1]}/${nameIn(row)}`)} ${row.total}`,
      ),
  );
}

/** @param {Analyser} analyser */
function checkRelatives(analyser) {
  const { profile } = analyser;
  const func = profile.functions.findIndex(({ name }) => name === 'solve');
  assertSame(
    analyser,
    randomState(analyser, {}),
    '--callers solve --callees solve',
    (analysis) =>
      ['caller', 'callee'].flatMap((relation) =>
        analysis
          .relatives(`${relation}s`, func)
          .map(({ id, self, total }) => `${relation} ${nameOf(profile, id)} ${self} ${total}`),
      ),
    (rows) =>
      rows
        .filter(({ relation }) => relation !== 'itself')
        .map((row) => `${row.relation} ${nameIn(row)} ${row.self} ${row.total}`),
  );
}

/** @param {Analyser} analyser */
function checkListing(analyser) {
  const { listings, sameOfSite, functions } = analyser.profile;
  const { site, source } = listings.find(
    (listing) => functions[sameOfSite[listing.site]].name === 'solve',
  );
  const func = sameOfSite[site];
  let state;
  do state = randomState(analyser, { view: 'code', func });
  while (
    !analyser
      .analyse(state.steps, '')
      .flat('function')
      .some(({ id }) => id === func)
  );
  assertSame(
    analyser,
    state,
    '',
    (analysis) =>
      codeCosts(analysis, func, source).flatMap(({ self, calls }, row) =>
        self || calls ? `${source[row]?.place} ${self} ${calls}` : [],
      ),
    ([{ rows }]) =>
      rows
        .filter((row) => row.self || row.in_calls)
        .map((row) => `${row.line} ${row.self ?? 0} ${row.in_calls ?? 0}`),
  );
}

/** @param {Analyser} analyser */
function checkComparison(analyser) {
  assertSame(
    analyser,
    randomState(analyser, { view: 'flat' }),
    '',
    (analysis) =>
      analysis
        .flat('function')
        .map(
          ({ id, self, total }) =>
            `${nameOf(analyser.profile, id)} ${self} ${total} ${isNoise(total, analysis.weight)}`,
        ),
    (rows) =>
      rows.map(
        (row) =>
          `${nameIn(row)} ${row.new_self},${row.old_self} ${row.new_total},${row.old_total} ${row.total_is_noise}`,
      ),
  );
}

async function checkHeap() {
  for (const [options, groups] of [
    ['', ['function', 'leak']],
    ['--since A --at B', ['function']],
  ]) {
    const analyser = await load(
      `shikari export "$SRCDIR/tests/fixtures/formats/recording-v1-heap.data" ${options}`,
    );
    for (const weight of ['bytes', 'live-bytes', 'leaked-bytes'])
      for (const by of groups)
        assertSame(
          analyser,
          { ...parseAddress(analyser.profile, `#view=flat&by=${by}`), weight },
          '',
          (analysis) => analysis.flat(by).map(({ self, total }) => `${self} ${total}`),
          (rows) => rows.map(({ self, total }) => `${self} ${total}`),
        );
  }
}

async function checkThinning() {
  shell('make_recording large.data 130000 30 2000');
  const analyser = await load('shikari export large.data');
  const { profile } = analyser;
  assert(profile.samples.time.length <= 120000);
  assert.match(
    profile.recordings[0].notes[0],
    /thinned: [\d,]+ samples stand for the recording's 130,000/,
  );
  for (const weight of ['samples', 'time'])
    assertSame(
      analyser,
      { ...parseAddress(profile, '#view=flat&by=thread'), weight },
      '',
      (analysis) => analysis.flat('thread').map(({ self }) => `${self}`),
      (rows) => rows.map(({ self }) => `${self}`),
    );
  const analysis = analyser.analyse([], '');
  const totals = new Map(
    analysis.flat('function').map(({ id, total }) => [nameOf(profile, id), total[0]]),
  );
  for (const row of shell('shikari report large.data --format json')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line)))
    assert(
      Math.abs((totals.get(nameIn(row)) ?? 0) - row.total) < analysis.total[0] / 1000,
      row.function,
    );
}

for (const [path, options] of [
  ['shikari.data', ''],
  ["'my other.data'", '-s y=time/2 --weight samples --flatten-library libc.so.6 --time 100ms-'],
]) {
  makeRandomRecording(path);
  const analyser = await load(`shikari export -i ${path} ${options}`);
  for (const by of groupNames(analyser.profile)) checkFlat(analyser, by, pick(FORMULAS));
  for (let round = 0; round < 8; round++) {
    checkTree(analyser, 'tree');
    checkTree(analyser, 'heavy');
    checkRelatives(analyser);
    checkListing(analyser);
  }
}
makeRandomRecording('events.data', EVENTS);
const events = await load('shikari export events.data');
for (const by of groupNames(events.profile))
  checkFlat(events, by, 'x = cycles / (instructions - cache-misses)');
const comparison = await load("shikari compare shikari.data 'my other.data'");
for (let round = 0; round < 8; round++) checkComparison(comparison);
await checkHeap();
await checkThinning();
const sizes = await load('shikari size /bin/sh');
for (const by of ['section', 'kind'])
  assertSame(
    sizes,
    parseAddress(sizes.profile, `#view=flat&by=${by}`),
    '',
    (analysis) => analysis.flat(by).map(({ self }) => `${self}`),
    (rows) => rows.map(({ self }) => `${self}`),
  );
assert(rowsCompared > 3000, `only ${rowsCompared} rows were compared`);
