// Throughput, latency and lag over the last minute of lab time, with the faults marked.
import { h, styleOf } from './dom.js';

const PLOT = { width: 400, row: 54, top: 12, window_ms: 60_000 };

/** @type {[key: 'writes' | 'wait_ms' | 'lag', title: string, unit: string][]} */
const SERIES = [
  ['writes', 'Throughput', 'records/s'],
  ['wait_ms', 'Latency', 'ms'],
  ['lag', 'Follower lag', 'records'],
];

/** @type {(state: PictureState, scene: Scene) => VNode} */
export function plotsView({ samples, events }, { time_ms: now }) {
  const span = Math.max(Math.min(now, PLOT.window_ms), 5000);
  const from = Math.max(now - span, 0);
  /** @type {(item: {time_ms: number}) => boolean} */
  const inSight = ({ time_ms }) => time_ms >= from && time_ms <= now;
  /** @type {(item: {time_ms: number}) => number} */
  const xOf = ({ time_ms }) => ((time_ms - from) / span) * PLOT.width;
  const shown = samples.filter(inSight);
  const height = PLOT.top + SERIES.length * PLOT.row;

  const rows = SERIES.map(([key, title, unit], index) => {
    const base = PLOT.top + (index + 1) * PLOT.row - 3;
    const most = Math.max(0, ...shown.map((sample) => sample[key] ?? 0));
    const steps = shown.map((sample, at) => {
      const value = sample[key];
      if (value === null) return '';
      const y = base - (value / Math.max(most, 1)) * (PLOT.row - 21);
      return `${at > 0 && shown[at - 1][key] !== null ? 'L' : 'M'}${xOf(sample).toFixed(1)},${y.toFixed(1)} h0`;
    });
    const latest = shown.at(-1)?.[key] ?? null;
    const now = latest === null ? 'no load' : `${Math.round(latest)} ${unit}`;
    return [
      h('line', { x1: 0, x2: PLOT.width, y1: base, y2: base }),
      h('path', { d: steps.join('') }),
      h('text', { y: base - PLOT.row + 17 }, h('tspan', { class: 'title' }, title), ` ${now}`),
      h(
        'text',
        { class: 'peak', x: PLOT.width, y: base - PLOT.row + 17 },
        `peak ${Math.round(most)}`,
      ),
    ];
  });

  let labelled = -Infinity;
  const faults = events.filter(
    (event) => styleOf(event).marked && inSight(event) && !(event.kind === 'start' && event.cause),
  );
  const marks = faults.map((event) => {
    const x = xOf(event);
    const hasRoom = x - labelled > 40;
    if (hasRoom) labelled = x;
    return [
      h('line', { class: 'fault', x1: x, x2: x, y1: PLOT.top, y2: height }),
      hasRoom &&
        h(
          'text',
          { class: 'fault', x: Math.min(Math.max(x, 18), PLOT.width - 18), y: 9 },
          event.kind,
        ),
    ];
  });
  return h(
    'svg',
    { viewBox: `0 0 ${PLOT.width} ${height}`, class: 'plots', 'aria-label': 'Plots' },
    marks,
    rows,
  );
}
