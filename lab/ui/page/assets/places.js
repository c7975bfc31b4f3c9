// Where each party stands in the network, and the way from one to another. The registry or the
// controllers are at the top, the brokers in a ring, and the clients at the bottom.

export const BAR_HEIGHT = 24;
export const CLIENTS_HEIGHT = 42;
export const VOTERS_LEFT = 96;
const CLIENT_WIDTH = { least: 84, most: 150 };

/** @type {(count: number, area: { width: number, top: number, bottom: number }) => Place[]} */
function ringOf(count, { width, top, bottom }) {
  const height = bottom - top;
  const most = count <= 4 ? 0.15 : 0.7 / count;
  const radius = Math.max(Math.min(Math.min(width, height * 1.1) * most, 44), 11);
  // Turned so that no broker stands straight above another, where their wires would meet.
  const turn = count === 2 ? Math.PI : -Math.PI / 2 - (count % 2 ? 0 : Math.PI / (2 * count));
  const angles = Array.from({ length: count }, (_, index) => turn + (2 * Math.PI * index) / count);
  /** Spreads the values over the range from -1 to 1. @type {(values: number[]) => number[]} */
  const spread = (values) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => (high - low < 0.01 ? 0 : (2 * (value - low)) / (high - low) - 1));
  };
  const [across, down] = [spread(angles.map(Math.cos)), spread(angles.map(Math.sin))];
  const tall = Math.max(Math.min(height / 2 - radius, width * 0.45), 0);
  const wide = Math.min(width / 2 - Math.max(radius, 38) - 8, Math.max(tall * 2.2, 110));
  return angles.map((_, index) => ({
    kind: 'broker',
    x: width / 2 + wide * across[index],
    y: (top + bottom) / 2 + tall * down[index],
    radius,
    width: 2 * radius,
  }));
}

/** Those that were heard from last, if not all have room. Producers stand on the left.
 * @type {(parties: Party[], width: number) => Party[]} */
function clientsWithRoom(parties, width) {
  const room = Math.max(Math.floor((width - 8) / CLIENT_WIDTH.least), 2);
  const latest = parties.toSorted(
    (a, b) => Math.floor(a.silent_ms / 5000) - Math.floor(b.silent_ms / 5000),
  );
  const kept = parties.length > room ? latest.slice(0, room - 1) : parties;
  return kept.toSorted((a, b) => b.role.localeCompare(a.role) || a.id.localeCompare(b.id));
}

/** @type {(scene: Scene, size: Size) => Layout} */
export function layOutNetwork({ brokers, voters, parties = [] }, size) {
  // With less height the ring would be flat, so the whole drawing is made smaller instead.
  const height = Math.max(size.height, brokers.length > 3 || voters.length > 0 ? 330 : 250);
  const width = (size.width * height) / Math.max(size.height, 1);
  /** @type {Map<string, Place>} */
  const places = new Map();
  const share = (width - VOTERS_LEFT) / voters.length;
  const boxes = voters.map((_, index) => ({
    kind: /** @type {const} */ ('voter'),
    x: VOTERS_LEFT + (index + 0.5) * share,
    y: BAR_HEIGHT,
    radius: 0,
    width: share - 4,
  }));
  voters.forEach(({ id }, index) => places.set(String(id), boxes[index]));

  const hasArcs = voters.length > 1 && !voters[0].is_broker;
  const floor = height - CLIENTS_HEIGHT;
  const top = BAR_HEIGHT + Math.max(height * 0.09, 24) + (hasArcs ? 28 : 0);
  const ring = ringOf(brokers.length, { width, top, bottom: floor - Math.max(height * 0.14, 34) });
  // A combined node is drawn among the brokers.
  brokers.forEach(({ id }, index) => places.set(String(id), ring[index]));

  const clients = clientsWithRoom(parties, width);
  const slots = clients.length + (clients.length < parties.length ? 1 : 0);
  const pitch = Math.min((width - 8) / slots, CLIENT_WIDTH.most);
  clients.forEach(({ party }, index) => {
    const x = width / 2 + (index + 0.5 - slots / 2) * pitch;
    places.set(party, { kind: 'client', x, y: floor + 3, radius: 0, width: pitch - 6 });
  });
  return { width, height, floor, places, voterBoxes: boxes, clients, isCrowded: ring.length > 3 };
}

/** It runs from edge to edge. Between two controllers it is an arc below their bar.
 * @type {(from: Place, to: Place) => Way} */
export function wayBetween(from, to) {
  const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const [dx, dy] = [(to.x - from.x) / distance, (to.y - from.y) / distance];
  const start = { x: from.x + dx * from.radius, y: from.y + dy * from.radius };
  const end = { x: to.x - dx * to.radius, y: to.y - dy * to.radius };
  const sag = from.kind === 'voter' && to.kind === 'voter' ? (distance / from.width) * 26 + 12 : 0;
  const bend = { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 + Math.min(sag, 80) };
  return { start, bend, end, length: Math.max(distance - from.radius - to.radius, 1) };
}

/** `share` is 0 at the start and 1 at the end. The point lies `aside` to the right of the way.
 * @type {(way: Way, share: number, aside?: number) => Point & { degrees: number }} */
export function pointOnWay({ start, bend, end }, share, aside = 0) {
  /** @type {(a: Point, b: Point) => Point} */
  const between = (a, b) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });
  const [early, late] = [between(start, bend), between(bend, end)];
  const { x, y } = between(early, late);
  const angle = Math.atan2(late.y - early.y, late.x - early.x);
  return {
    x: x - aside * Math.sin(angle),
    y: y + aside * Math.cos(angle),
    degrees: (angle * 180) / Math.PI,
  };
}

/** Where a cut is drawn, as a share of the way from the side that opens the connection. In a crowd
 * it is off the middle, where many links cross. @type {(layout: Layout, from: Place, to: Place) => number} */
export function shareOfCut({ isCrowded }, from, to) {
  return isCrowded && from.kind === 'broker' && to.kind === 'broker' ? 0.72 : 0.5;
}
