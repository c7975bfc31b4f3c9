// Throughput, latency and lag over the last minute of lab time, with the faults marked.
import { sizeOfBox } from './boxes.js';
import { h, styleOf } from './dom.js';

const PLOT = { top: 13, window_ms: 60_000, letter: 6.6 };

/** @type {[key: 'writes' | 'wait_ms' | 'lag', title: string, unit: string][]} */
const SERIES = [
  ['writes', 'Throughput', 'records/s'],
  ['wait_ms', 'Latency', 'ms'],
  ['lag', 'Follower lag', 'records'],
];

/** Actions whose labels would touch share one label.
 * @type {(faults: { x: number, kind: string }[], width: number) => { left: number, text: string }[]} */
function labelFaults(faults, width) {
  /** @type {{ x: number, kinds: string[], left: number, text: string }[]} */
  const labels = [];
  for (const fault of faults) {
    let [x, kinds] = [fault.x, [fault.kind]];
    for (;;) {
      const text = [...new Set(kinds)].join(', ');
      const length = text.length * PLOT.letter;
      const left = Math.max(Math.min(x - 12, width - length), 0);
      const before = labels.at(-1);
      if (!before || before.left + before.text.length * PLOT.letter + 4 < left) {
        labels.push({ x, kinds, left, text });
        break;
      }
      labels.pop();
      [x, kinds] = [before.x, [...before.kinds, ...kinds]];
    }
  }
  return labels;
}

/** @type {(state: PictureState, scene: Scene) => VNode} */
export function plotsView({ samples, events }, { time_ms: now }) {
  const { width, height } = sizeOfBox('plots');
  const row = (height - PLOT.top) / SERIES.length;
  const span = Math.max(Math.min(now, PLOT.window_ms), 5000);
  const from = Math.max(now - span, 0);
  /** @type {(item: {time_ms: number}) => boolean} */
  const inSight = ({ time_ms }) => time_ms >= from && time_ms <= now;
  /** @type {(item: {time_ms: number}) => number} */
  const xOf = ({ time_ms }) => ((time_ms - from) / span) * width;
  const shown = samples.filter(inSight);
  // Nothing is measured in the part of a run that a link has skipped.
  const [last = -Infinity, before = last] = shown
    .slice(-2)
    .map(({ time_ms }) => time_ms)
    .reverse();
  const isCurrent = now - last <= 1500 + 2 * (last - before);

  const rows = SERIES.map(([key, title, unit], index) => {
    const base = PLOT.top + (index + 1) * row - 3;
    const most = Math.max(0, ...shown.map((sample) => sample[key] ?? 0));
    const steps = shown.map((sample, at) => {
      const value = sample[key];
      if (value === null) return '';
      const y = base - (value / Math.max(most, 1)) * (row - 21);
      return `${at > 0 && shown[at - 1][key] !== null ? 'L' : 'M'}${xOf(sample).toFixed(1)},${y.toFixed(1)} h0`;
    });
    const latest = shown.at(-1)?.[key] ?? null;
    const amount = `${Math.round(latest ?? 0)} ${unit}`.replace(/^1 records/, '1 record');
    const now = latest === null || !isCurrent ? 'not measured' : amount;
    return [
      h('line', { x1: 0, x2: width, y1: base, y2: base }),
      h('path', { d: steps.join('') }),
      h('text', { y: base - row + 17 }, h('tspan', { class: 'title' }, title), ` ${now}`),
      width > 290 &&
        h('text', { class: 'peak', x: width, y: base - row + 17 }, `peak ${Math.round(most)}`),
    ];
  });

  const faults = events.filter(
    (event) => styleOf(event).marked && inSight(event) && !(event.kind === 'start' && event.cause),
  );
  return h(
    'div',
    { class: 'drawing', 'data-box': 'plots' },
    h(
      'svg',
      { viewBox: `0 0 ${width} ${height}`, class: 'plots', 'aria-label': 'Plots' },
      faults.map((event) =>
        h('line', { class: 'fault', x1: xOf(event), x2: xOf(event), y1: PLOT.top, y2: height }),
      ),
      labelFaults(
        faults.map((event) => ({ x: xOf(event), kind: event.kind })),
        width,
      ).map(({ left, text }) => h('text', { class: 'fault', x: left, y: 10 }, text)),
      rows,
    ),
  );
}
