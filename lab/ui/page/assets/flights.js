// The messages that travel through the network. A real one takes about a millisecond, so each is
// drawn just after it has happened, far more slowly, and after the message that led to it.
import { h, patch } from './dom.js';
import { cutMark } from './network.js';
import { pointOnWay, shareOfCut, wayBetween } from './places.js';
import { trailStepNow } from './trail.js';

const FLIGHT_MS = { sampled: 520, each: 800 };
const FLIGHTS_MAX = 60;
const FLIGHT_LABELS_MAX = 12; // More labels than this would hide each other.
const RESTING = { per_link: 4, gap: 15, age_ms: 1000 };
const lessMotion = matchMedia('(prefers-reduced-motion: reduce)');

const air = {
  /** @type {Scene | null} */
  scene: null,
  /** @type {Layout | null} */
  layout: null,
  /** @type {Map<number, { message: Message, start: number, end: number }>} */
  flights: new Map(),
  lastId: 0,
  /** @type {Message | null} */
  chosen: null,
  /** @type {(message: Message) => void} */
  choose: () => {},
  isFrameDue: false,
};

/** Sends off the messages that are new in this scene. @type {(scene: Scene) => void} */
function launchFlights(scene) {
  const all = [...(scene.messages ?? []), ...(scene.stopped ?? [])];
  const newest = Math.max(0, ...all.map(({ id }) => id));
  const kept = air.scene?.messages?.at(-1)?.id ?? 0;
  // The first scene of a run brings its past, which is not drawn again.
  const isFirst =
    !air.scene || scene.time_ms < air.scene.time_ms || (scene.messages?.at(-1)?.id ?? 0) < kept;
  const now = performance.now();
  for (const [id, { end }] of air.flights) if (isFirst || end < now) air.flights.delete(id);
  const news = isFirst ? [] : all.filter(({ id }) => id > air.lastId);
  const room = Math.max(FLIGHTS_MAX - air.flights.size, 1);
  for (const message of news.slice(-room)) {
    if (message.from === message.to) continue;
    const start = Math.max(now, air.flights.get(message.after ?? 0)?.end ?? 0);
    const end = start + (scene.sampled ? FLIGHT_MS.sampled : FLIGHT_MS.each);
    air.flights.set(message.id, { message, start, end });
  }
  air.lastId = isFirst ? newest : Math.max(air.lastId, newest);
  air.scene = scene;
}

/** @type {(message: Message, layout: Layout) => Way | null} */
function wayOfMessage({ from, to }, { places }) {
  const [start, end] = [places.get(from), places.get(to)];
  return start && end && start !== end ? wayBetween(start, end) : null;
}

/** An arrowhead, which keeps to the right of its link.
 * @type {(message: Message, way: Way, share: number, label: string, look?: string) => VNode} */
function messageMark(message, way, share, label, look = '') {
  const { x, y, degrees } = pointOnWay(way, share, message.look === 'stopped' ? 0 : 7);
  const width = label.length * 7 + 10;
  // The label stands further to the right, clear of the arrowhead and of the opposite lane.
  const angle = (degrees * Math.PI) / 180;
  const [left, top] = [-Math.sin(angle) * (width / 2 + 8), Math.cos(angle) * 17];
  return h(
    'g',
    {
      class: `message ${message.look} ${look}`,
      transform: `translate(${x.toFixed(1)} ${y.toFixed(1)})`,
      onpointerdown: () => air.choose(message),
    },
    h('circle', { r: 13 }),
    h('path', { d: 'M8,0 L-7,7 L-4,0 L-7,-7 Z', transform: `rotate(${degrees.toFixed()})` }),
    label && h('rect', { x: left - width / 2, y: top - 8, width, height: 16, rx: 8 }),
    label && h('text', { x: left, y: top + 4 }, label),
  );
}

/** It stays in front of the cut until that is healed.
 * @type {(message: Message, progress: number, layout: Layout, hasLabel: boolean) => Child} */
function stoppedMark(message, progress, layout, hasLabel) {
  const [from, to] = [layout.places.get(message.from), layout.places.get(message.to)];
  if (!from || !to) return null;
  const isReply = message.label === 'reply';
  const cut = shareOfCut(layout, from, to);
  const way = wayBetween(from, to);
  const stop = Math.max((isReply ? 1 - cut : cut) - 25 / way.length, 0);
  return [
    cutMark(isReply ? wayBetween(to, from) : way, cut),
    messageMark(message, way, stop * progress, hasLabel ? message.label : ''),
  ];
}

/** While the clock is frozen, the latest messages lie on their links, to be clicked.
 * @type {(scene: Scene, layout: Layout, now: number) => Child} */
function restingMarks({ messages = [], time_ms }, layout, now) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return messages.toReversed().map((message) => {
    const link = `${message.from}>${message.to}`;
    const place = counts.get(link) ?? 0;
    const way = wayOfMessage(message, layout);
    const isOld = time_ms - message.time_ms > RESTING.age_ms;
    const isInTheAir = (air.flights.get(message.id)?.end ?? 0) > now;
    if (!way || isOld || isInTheAir || place >= RESTING.per_link) return null;
    counts.set(link, place + 1);
    const share = 1 - ((place + 1) * RESTING.gap) / way.length;
    return share > 0.1 && messageMark(message, way, share, '', 'resting');
  });
}

/** One message stands out: the step of a followed record, or the one that was clicked.
 * @type {(message: Message, progress: number, layout: Layout) => Child} */
function singledOutMark(message, progress, layout) {
  const way = wayOfMessage(message, layout);
  if (way) return messageMark(message, way, 0.06 + progress * 0.8, message.label, 'chosen');
  const place = layout.places.get(message.from);
  return !!place && h('circle', { class: 'halo', cx: place.x, cy: place.y, r: place.radius + 7 });
}

/** @type {(now: number) => Child} */
function flightMarks(now) {
  const { scene, layout, chosen } = air;
  if (!scene || !layout) return null;
  // With reduced motion a message stands still in the middle of its link.
  const isStill = lessMotion.matches;
  const step = trailStepNow(now);
  if (step) return singledOutMark(step.message, isStill ? 0.55 : step.progress, layout);
  const { stopped = [] } = scene;
  const flying = [...air.flights.values()].filter(
    ({ message, start, end }) => message.look !== 'stopped' && start <= now && now < end,
  );
  const hasLabels = flying.filter(({ message }) => message.label).length <= FLIGHT_LABELS_MAX;
  return [
    stopped.map((message) => {
      const { start = 0, end = 1 } = air.flights.get(message.id) ?? {};
      const progress = isStill ? 1 : Math.min(Math.max((now - start) / (end - start), 0), 1);
      return stoppedMark(message, progress, layout, stopped.length <= 6 && !layout.isCrowded);
    }),
    scene.frozen && restingMarks(scene, layout, now),
    flying.map(({ message, start, end }) => {
      const way = wayOfMessage(message, layout);
      const share = isStill ? 0.5 : (now - start) / (end - start);
      return way && messageMark(message, way, share, hasLabels ? message.label : '');
    }),
    chosen && chosen.look !== 'stopped' && singledOutMark(chosen, 0.55, layout),
  ];
}

/** @type {(scene: Scene, layout: Layout, chosen: Message | null, choose: (message: Message) => void) => VNode} */
export function flightsView(scene, layout, chosen, choose) {
  if (scene !== air.scene) launchFlights(scene);
  Object.assign(air, { layout, chosen, choose });
  return h(
    'svg',
    { id: 'flights', viewBox: `0 0 ${layout.width} ${layout.height}`, 'aria-hidden': 'true' },
    flightMarks(performance.now()),
  );
}

/** Between two scenes only this layer is drawn again, and only while something moves. */
export function keepFlying() {
  if (air.isFrameDue) return;
  air.isFrameDue = true;
  requestAnimationFrame(() => {
    air.isFrameDue = false;
    const layer = document.getElementById('flights');
    if (!layer) {
      air.scene = null;
      return;
    }
    const now = performance.now();
    patch(layer, h('svg', {}, flightMarks(now)).children);
    const isStepMoving = (trailStepNow(now)?.progress ?? 1) < 1;
    if (isStepMoving || [...air.flights.values()].some(({ end }) => end > now)) keepFlying();
  });
}
