// The command line that gives the same view as the page.
import { NONE } from './data.js';
import { endingDetail } from './detail_frames.js';
import { typedFormula } from './formula_columns.js';
import { listingOf } from './profile.js';
import { stepsOfView } from './state.js';

/** @import { Profile } from './profile.js' */
/** @import { State } from './state.js' */

const STEPS_WITHOUT_ARGUMENT = ['charge-system', 'charge-inlined', 'collapse-recursion'];

/** The commands take --at only with the weights that it changes. @param {string[]} options */
const withoutMoments = (options) =>
  options.filter((word, i) => word !== '--at' && options[i - 1] !== '--at');

/** @param {Profile} profile @param {State} state @returns {string[]} */
function miningWords({ options, weights, weight: first }, state) {
  const weight = weights.find(({ name }) => name === state.weight) ?? weights[first];
  return [
    ...(weight.isDefault ? [] : ['--weight', weight.name]),
    ...(weight.name.startsWith('live-') ? options : withoutMoments(options)),
    ...stepsOfView(state).flatMap(({ kind, argument }) =>
      STEPS_WITHOUT_ARGUMENT.includes(kind) ? [`--${kind}`] : [`--${kind}`, argument],
    ),
  ];
}

/** @param {Profile} profile @param {State} state @returns {string[]} */
function flatWords(profile, { by, sort, formula }) {
  const formulas = [
    ...profile.formulaOptions,
    typedFormula(profile, formula).formula?.definition ?? [],
  ].flat();
  return [
    ...(by === 'function' ? ['--view', 'flat'] : ['--by', by]),
    ...(sort === 'total' ? ['--sort', 'total'] : []),
    ...formulas.flatMap((text) => ['-s', text]),
  ];
}

/** @param {Profile} profile @param {State} state @returns {string[]} */
function sizeWords({ isComparison }, { view, by }) {
  if (view === 'flat') return ['--by', by];
  if (isComparison) return [];
  if (view === 'flame') return ['-o', 'flame.svg'];
  return view === 'tree' ? ['--view', 'tree'] : [];
}

/** @param {Profile} profile @param {State} state @returns {string[]} */
export function commandWords(profile, state) {
  const { view, func, by, code } = state;
  const [path, oldPath] = profile.recordings.map((recording) => recording.path);
  const mining = miningWords(profile, state);
  const command = (/** @type {string} */ name, /** @type {string[]} */ ...own) => [
    'shikari',
    name,
    ...(path === 'shikari.data' ? [] : ['-i', path]),
    ...own,
    ...mining,
  ];
  if (profile.recordings[0].holdsSizes)
    return [
      'shikari',
      'size',
      ...(profile.isComparison ? [oldPath, path] : [path]),
      ...sizeWords(profile, state),
      ...mining,
    ];
  if (profile.isComparison)
    return [
      'shikari',
      'compare',
      oldPath,
      path,
      ...(view === 'flat' && by !== 'function' ? ['--by', by] : []),
      ...mining,
    ];
  if (view === 'flat') return command('report', ...flatWords(profile, state));
  if (view === 'flame' && by === 'object') return command('export', '-o', 'flame.svg', '--by', by);
  if (endingDetail(profile, state))
    return command('report', '--view', view === 'heavy' ? view : 'tree', '--by', by);
  if (view === 'tree' || view === 'heavy') return command('report', '--view', view);
  if (view === 'flame') return command('export', '-o', 'flame.svg');
  if (view === 'timeline') return command('export', '--chart', 'stacks', '-o', 'stacks.svg');
  if (view === 'code')
    return command(
      'annotate',
      ...(func === NONE ? [] : [profile.functions[func].name]),
      ...(code === 'source' && listingOf(profile, func)?.source ? ['--mode', 'source'] : []),
    );
  return command('report');
}

/**
 * A name holds its control codes as escapes, which the shell turns back inside $'...'.
 * @param {string} word
 */
export function shellWord(word) {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (/\\(x[\da-f]{2}|u[\da-f]{4}|[nrt])/.test(word))
    return `$'${word.replace(/\\(?!x[\da-f]{2}|u[\da-f]{4}|[nrt])|'/g, '\\$&')}'`;
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {Profile} profile @param {State} state */
export const commandLine = (profile, state) =>
  commandWords(profile, state).map(shellWord).join(' ');
