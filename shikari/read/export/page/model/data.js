// What html_data.c packs into the page. A "text" is an index into `texts`; a "difference" is taken
// from the entry before it.

/**
 * @typedef {object} Recording
 * @property {string} path
 * @property {string} command
 * @property {boolean} isSimulated
 * @property {boolean} holdsSizes of a binary, from `shikari size`
 * @property {[string, string][]} facts
 * @property {string[]} notes
 *
 * @typedef {object} Sampling  The part of a weight that was sampled, and what one sample weighs.
 * @property {number} total
 * @property {number} perSample
 *
 * @typedef {object} Weight
 * @property {string} name
 * @property {string} unit
 * @property {number} recorded  its total before any mining
 * @property {boolean} isDefault  the commands use it unless told otherwise
 * @property {boolean} isExact  not sampled
 * @property {boolean} hasColumn  shown beside the chosen weight
 * @property {Sampling[]} sampling  for each recording
 *
 * @typedef {object} Binary
 * @property {string} name
 * @property {string} colour
 * @property {boolean} isSystem
 *
 * @typedef {object} Func
 * @property {string} name
 * @property {string} [short]  where it differs from the name
 * @property {string} [plain]  without template arguments and parameters, where that differs
 * @property {number} binary
 * @property {number} [same]  an earlier function that stands for it too: a namesake, or its pair
 * @property {string} [detail]  if it is no function, but a value of this detail that ends stacks
 *
 * @typedef {object} Thread
 * @property {number} side  0, or 1 for the old one of two recordings
 * @property {number} origin
 * @property {number} pid
 * @property {number} tid
 * @property {string} process
 * @property {string} name
 * @property {string} host
 * @property {string} rank
 *
 * @typedef {object} PackedSpans  A mark is a span of no length.
 * @property {number[]} start  difference
 * @property {number[]} length
 * @property {number[]} name  text; for a state, its number in enum span_kind
 * @property {number[]} depth
 *
 * @typedef {object} PackedTimeline
 * @property {number} thread
 * @property {PackedSpans} states
 * @property {PackedSpans} regions
 * @property {PackedSpans} marks
 *
 * @typedef {object} PackedSeries
 * @property {string} name
 * @property {string} unit
 * @property {number} origin
 * @property {number[]} time  difference
 * @property {number[]} value
 *
 * @typedef {object} CodeRow
 * @property {'heading' | 'source' | 'instruction' | 'gap'} kind
 * @property {string} text
 * @property {string} place  a line's number or an address
 * @property {number} [loops]
 * @property {number} [label]
 * @property {number[]} [sites]  those whose cost falls on the row
 *
 * @typedef {object} Listing
 * @property {number} site  one of its function's
 * @property {CodeRow[]} [source]
 * @property {CodeRow[]} [instructions]
 * @property {string[]} warnings
 *
 * @typedef {object} PackedNodes  Each stack is a site, called from an earlier stack.
 * @property {number[]} back  how much earlier; 0 for a root
 * @property {number[]} rank  from 1, among the sites met so far under the caller's; 0 if it is new
 * @property {number[]} fresh  each new one, counted back from the next site that was never used
 *
 * @typedef {object} PackedSamples
 * @property {number[]} time  difference
 * @property {number[]} node  difference
 * @property {number[]} thread
 * @property {number[]} cpu  or -1
 * @property {number[]} label  text
 * @property {number[]} region  text
 * @property {number[][]} weights
 * @property {number[][]} details  text
 *
 * @typedef {object} Data
 * @property {Recording[]} recordings  one; or the new one, then the old
 * @property {string[]} options  the mining that was done before the page was written
 * @property {Weight[]} weights
 * @property {number} weight  the one to open with
 * @property {string[]} details
 * @property {string[]} formulaOptions  the values of -s
 * @property {{name: string, text: string}[]} formulas  those, and the recording's own
 * @property {string[]} texts
 * @property {Binary[]} binaries
 * @property {Func[]} functions
 * @property {Thread[]} threads
 * @property {{func: number[], frame: number[], level: number[], file: number[], line: number[]}}
 *   sites
 *   `frame` is a difference, `level` counts inlining, and `file` is a text
 * @property {PackedNodes} nodes
 * @property {PackedSamples} samples
 * @property {PackedTimeline[]} timelines
 * @property {PackedSpans} labels
 * @property {PackedSpans} marks  that no thread made
 * @property {PackedSeries[]} series
 * @property {number} shortestSpan  ns; shorter spans that follow closely were joined
 * @property {string} advice  on how to record thread states, if there are none
 * @property {Listing[]} listings
 */

/** The functions and sites below this are [truncated], [no stack] and [other]. */
export const BUILT_IN = 3;
export const NO_STACK = 1;
export const OTHER = 2;
export const NONE = -1;

/** @param {string} base64 of gzipped JSON @returns {Promise<Data>} */
export function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Response(stream).json();
}
