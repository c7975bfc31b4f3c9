// A lane for each actor, with arrows from cause to effect. Events are spaced evenly in their order,
// because a whole failover takes a millisecond and the wait for it six seconds.
import { sizeOfBox } from './boxes.js';
import { h, pressable, seconds, styleOf } from './dom.js';

const LANES = { left: 66, axis: 14, least: 58, letter: 6.3, thinnest: 14 };

/** @type {string | null} */
let chosenEvent = null;

/** @typedef {{ event: LabEvent, count: number, cause: Mark | undefined, column: number }} Mark */

/** Events of one kind, actor and cause are one mark. Marks that differ only in their actor share a
 * column. @type {(events: LabEvent[]) => Mark[]} */
function marksOf(events) {
  /** @type {Map<string | null, Mark>} */
  const byId = new Map();
  /** @type {Mark[]} */
  const marks = [];
  let columns = 0;
  for (const event of events.slice(-1500)) {
    const cause = byId.get(event.cause);
    const near = marks.slice(-40).filter((mark) => event.time_ms - mark.event.time_ms < 100);
    const kin = near.filter((mark) => mark.event.kind === event.kind && event.actor !== 'ctl');
    let mark = kin.find((each) => each.event.actor === event.actor);
    if (mark) {
      mark.count += 1;
    } else {
      const beside = kin.find((each) => each.column > (cause?.column ?? -1));
      mark = { event, count: 1, cause, column: beside?.column ?? columns++ };
      marks.push(mark);
    }
    byId.set(event.id, mark);
  }
  return marks;
}

/** @type {{ key: string, marks: Mark[] }} */
let knownMarks = { key: '', marks: [] };

/** @type {(mark: Mark) => string} */
function markLabel({ event, count }) {
  const name = styleOf(event).label ?? event.kind.replace(/-requested$/, '').replaceAll('-', ' ');
  return count > 1 ? `${name} ×${count}` : name;
}

/** The columns that have room, back from `last`. Each is as wide as its longest label.
 * @type {(marks: Mark[], last: number, room: number) => Map<number, { middle: number, width: number }>} */
function fitColumns(marks, last, room) {
  const near = marks.filter(({ column }) => column <= last && column > last - room / LANES.least);
  /** @type {[number, number][]} */
  const widths = [];
  for (let column = last, used = 0; column >= 0; column -= 1) {
    const letters = near.filter((mark) => mark.column === column).map((m) => markLabel(m).length);
    const width = Math.max(LANES.least, Math.max(...letters) * LANES.letter + 20);
    used += width;
    if (used > room && widths.length > 0) break;
    widths.unshift([column, width]);
  }
  let left = LANES.left;
  return new Map(
    widths.map(([column, width]) => [column, { middle: (left += width) - width / 2, width }]),
  );
}

export function forgetChosenEvent() {
  chosenEvent = null;
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions, tabs: VNode) => Child} */
export function timelineView({ events }, scene, actions, tabs) {
  const controllers = scene.voters.filter(({ is_broker }) => !is_broker);
  // Every node signs its events as a broker, even if it is only a controller.
  const names = new Map(controllers.map(({ id }) => [`broker-${id}`, `node-${id}`]));
  const keepers = scene.voters.length > 0 ? [...names.keys()] : ['registry'];
  const key = `${events.length} ${events[0]?.id} ${events.at(-1)?.id} ${events.at(-1)?.time_ms}`;
  if (key !== knownMarks.key) knownMarks = { key, marks: marksOf(events) };
  const all = knownMarks.marks;
  const chosen = all.find(({ event }) => event.id === chosenEvent);
  const newest = Math.max(0, ...all.map(({ column }) => column));
  const room = sizeOfBox('timeline');
  // The window follows the choice, so that the keyboard can walk back through the past.
  const last = chosen ? Math.min(chosen.column + Math.floor(room.width / 300), newest) : newest;
  const columns = fitColumns(all, last, room.width - LANES.left);
  const marks = all.filter(({ column }) => columns.has(column));
  const usual = ['ctl', ...keepers, ...scene.brokers.map(({ id }) => `broker-${id}`)];
  // The gateway and the registry's clients have a lane while an event of theirs is in sight.
  const others = marks.map(({ event }) => event.actor).filter((actor) => !usual.includes(actor));
  const everybody = [...usual, ...new Set(others.sort())];
  // If the lanes would be too thin, only those with an event in sight are drawn.
  const isTight = everybody.length * LANES.thinnest + LANES.axis > room.height;
  const actors = everybody.filter(
    (actor) => !isTight || marks.some(({ event }) => event.actor === actor),
  );
  const height = Math.max(room.height, actors.length * LANES.thinnest + LANES.axis);
  const gap = (height - LANES.axis) / Math.max(actors.length, 1);
  /** @type {(mark: Mark) => number} */
  const xOf = ({ column }) => columns.get(column)?.middle ?? 0;
  /** @type {(mark: Mark) => number} */
  const halfOf = ({ column }) => (columns.get(column)?.width ?? 0) / 2 - 5;
  /** @type {(actor: string) => number} */
  const yOf = (actor) => (actors.indexOf(actor) + 0.5) * gap;
  const tall = Math.min(gap / 2 - 0.5, 9);
  const told = chosen ?? all.at(-1);
  /** @type {(id: string | null) => void} */
  const choose = (id) => {
    chosenEvent = id;
    actions.change({});
  };
  /** @type {(by: number) => void} */
  const move = (by) => {
    const next = told ? all[Math.max(all.indexOf(told) + by, 0)] : undefined;
    choose(next?.event.id ?? null);
  };

  /** @type {(mark: Mark) => Child} */
  const arrow = (mark) => {
    if (!mark.cause || !columns.has(mark.cause.column)) return null;
    const half = Math.min(halfOf(mark), halfOf(mark.cause));
    const [x1, y1] = [xOf(mark.cause), yOf(mark.cause.event.actor)];
    const [x2, y2] = [xOf(mark), yOf(mark.event.actor)];
    const edge = Math.sign(y2 - y1) * tall;
    // Within a lane the arrow curves over the marks in between, because otherwise it would seem to
    // come from one of them.
    const d =
      edge === 0
        ? `M${x1 + half / 2},${y1 - tall} Q${(x1 + x2) / 2},${y1 - tall - 16} ${x2 - half / 2},${y2 - tall}`
        : `M${x1 + half / 2},${y1 + edge} L${x2 - half * 0.8},${y2 - edge}`;
    return h('path', {
      class: mark === told ? 'arrow told' : 'arrow',
      d,
      'marker-end': 'url(#head)',
    });
  };
  /** @type {(mark: Mark) => VNode} */
  const box = (mark) => {
    const { event } = mark;
    const half = halfOf(mark);
    return h(
      'g',
      {
        class: `mark ${event.actor === 'ctl' ? 'action' : ''} ${mark === told ? 'told' : ''}`,
        transform: `translate(${xOf(mark)} ${yOf(event.actor)})`,
        ...pressable(event.text, () => choose(mark === chosen ? null : event.id)),
        tabindex: -1,
      },
      h('rect', { x: -half, y: -tall, width: 2 * half, height: 2 * tall, rx: 4 }),
      h('text', { y: 3.7 }, markLabel(mark)),
    );
  };
  const times = marks.filter(
    (mark, index) => marks.findIndex((m) => m.column === mark.column) === index,
  );
  const head = {
    id: 'head',
    viewBox: '0 -4 8 8',
    refX: 7,
    markerWidth: 5,
    markerHeight: 5,
    orient: 'auto',
  };
  return [
    h(
      'div',
      { class: 'listing', 'data-box': 'timeline' },
      h(
        'svg',
        { viewBox: `0 0 ${room.width} ${height}`, class: 'lanes', 'aria-label': 'Timeline' },
        h('marker', head, h('path', { d: 'M0,-4 L8,0 L0,4 Z' })),
        actors.map((actor) => [
          h('line', { x1: LANES.left, x2: room.width, y1: yOf(actor), y2: yOf(actor) }),
          h(
            'text',
            { class: 'actor', y: yOf(actor) + 4 },
            names.get(actor) ?? actor.replace(/^client:/, ''),
          ),
        ]),
        marks.map(arrow),
        marks.map(box),
        times.map((mark) =>
          h('text', { class: 'time', x: xOf(mark), y: height - 2 }, seconds(mark.event.time_ms)),
        ),
      ),
    ),
    h(
      'p',
      { class: 'told' },
      tabs,
      h(
        'button',
        { class: 'repeats', 'aria-label': 'Earlier event', onclick: () => move(-1) },
        '◀',
      ),
      h('button', { class: 'repeats', 'aria-label': 'Later event', onclick: () => move(1) }, '▶'),
      h(
        'span',
        { class: 'text' },
        told ? `${seconds(told.event.time_ms)}  ${told.event.text}` : '',
      ),
    ),
  ];
}
