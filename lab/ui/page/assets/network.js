// The brokers, their links and the cuts in them. A broker's wire to the registry or the controllers
// leaves it upwards, and its wire from the clients downwards.
import { h, pressable } from './dom.js';
import { openMenu } from './menu.js';
import { voterWord } from './quorum.js';

const NET = { width: 440, height: 330, top: 22, bottom: 308 };

/** @typedef {{ broker: Broker, x: number, y: number }} Place */

/** @type {(brokers: Broker[]) => Place[]} */
function placeBrokers(brokers) {
  const count = brokers.length;
  // Turned so that no broker stands straight above another, where their wires would meet.
  const turn = count % 2 === 1 ? -Math.PI / 2 : -Math.PI / 2 - Math.PI / (2 * count);
  const middle = count === 3 ? 192 : 168;
  return brokers.map((broker, index) => {
    const angle = turn + (2 * Math.PI * index) / count;
    const reach = count === 1 ? 0 : 1;
    return {
      broker,
      x: NET.width / 2 + reach * 172 * Math.cos(angle),
      y: middle + reach * 98 * Math.sin(angle),
    };
  });
}

/** @type {(scene: Scene) => string} */
function metadataParty({ voters }) {
  return voters.length > 0 ? 'controllers' : 'registry';
}

/** @type {(node: Broker | Voter, scene: Scene) => Choice[]} */
function nodeChoices({ id, process, faults }, scene) {
  const isBroker = scene.brokers.some((broker) => broker.id === id);
  /** @type {[boolean, string, string][]} */
  const all = [
    [process !== 'stopped', 'Kill', `kill ${id}`],
    [process === 'running', 'Stop cleanly', `stop ${id}`],
    [process === 'stopped', 'Start', `start ${id}`],
    [process === 'running', 'Pause', `pause ${id}`],
    [process === 'paused', 'Resume', `resume ${id}`],
    [true, 'Isolate', `isolate ${id}`],
    [true, 'Drop inbound', `isolate ${id} --inbound`],
    [isBroker, 'Leave it only its clients', `isolate ${id} --from peers,${metadataParty(scene)}`],
    [faults.length > 0, 'Heal', `heal ${id}`],
    [true, 'Why?', `why ${id}`],
  ];
  return all.filter(([offered]) => offered).map(([, label, line]) => ({ label, line }));
}

/** @type {(x: number, y: number, degrees: number) => VNode} */
function blockedArrow(x, y, degrees) {
  return h('path', {
    class: 'block',
    d: 'M-9,-7 L3,0 L-9,7 Z M5,-9 h4 v18 h-4 Z',
    transform: `translate(${x} ${y}) rotate(${degrees})`,
  });
}

/** A cut is drawn as an arrow that runs into a wall, just before the end that it cannot reach.
 * @type {(from: {x: number, y: number}, to: {x: number, y: number}, short: number) => VNode} */
function cutMark(from, to, short) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  return blockedArrow(
    to.x - short * Math.cos(angle),
    to.y - short * Math.sin(angle),
    (angle * 180) / Math.PI,
  );
}

/** @type {(one: Place, other: Place, scene: Scene, radius: number, actions: PictureActions) => VNode} */
function peerLink(one, other, scene, radius, actions) {
  const [a, b] = [one.broker.id, other.broker.id];
  const there = one.broker.cannot_reach.includes(b);
  const back = other.broker.cannot_reach.includes(a);
  const cuts = [there && `${a} cannot connect to ${b}`, back && `${b} cannot connect to ${a}`];
  const label = [`Link ${a} to ${b}`, ...cuts.filter(Boolean)].join(', ');
  const choices = [
    { label: 'Cut', line: `cut ${a} ${b}` },
    { label: `Drop ${a} → ${b}`, line: `cut ${a} ${b} --one-way` },
    { label: `Drop ${b} → ${a}`, line: `cut ${b} ${a} --one-way` },
    { label: 'Heal all', line: 'heal' },
  ];
  const line = { x1: one.x, y1: one.y, x2: other.x, y2: other.y };
  const look = there || back ? 'cut' : scene.brokers.length > 5 ? 'faint' : '';
  return h(
    'g',
    { class: `link ${look}`, ...pressable(label, () => openMenu(actions, label, choices)) },
    h('line', { ...line, class: 'reach' }),
    h('line', line),
    there && cutMark(one, other, radius + 14),
    back && cutMark(other, one, radius + 14),
  );
}

/** @type {(place: Place, party: string, whole: boolean, actions: PictureActions) => VNode} */
function wire(place, party, whole, actions) {
  const { id } = place.broker;
  const end = { x: place.x, y: party === 'clients' ? NET.bottom : NET.top };
  const label = `Link ${id} to the ${party}${whole ? '' : ', cut'}`;
  const choices = [
    { label: 'Cut', line: `isolate ${id} --from ${party}` },
    { label: 'Heal', line: `heal ${id}` },
  ];
  const line = { x1: place.x, y1: place.y, x2: end.x, y2: end.y };
  return h(
    'g',
    {
      class: `link ${whole ? 'faint' : 'cut'}`,
      ...pressable(label, () => openMenu(actions, label, choices)),
    },
    h('line', { ...line, class: 'reach' }),
    h('line', line),
    !whole && (party === 'clients' ? blockedArrow(end.x, end.y - 9, -90) : cutMark(place, end, 10)),
  );
}

/** @type {(broker: Broker, scene: Scene) => string} */
function brokerWord(broker, scene) {
  if (broker.process !== 'running') return broker.process === 'paused' ? 'PAUSED' : 'DOWN';
  const usurps = scene.partitions.some(
    ({ leader, replicas }) =>
      leader !== broker.id && replicas.some((r) => r.broker === broker.id && r.role === 'leader'),
  );
  if (usurps || (broker.believes_controller && scene.controller !== broker.id)) return 'ZOMBIE';
  if (broker.fenced) return 'FENCED';
  // A cut between two brokers is drawn on their link, and is the fault of neither.
  return broker.faults.some((fault) => !/^(cut from|cannot connect)/.test(fault)) ? 'FAULT' : '';
}

/** @type {(place: Place, scene: Scene, radius: number, actions: PictureActions) => VNode} */
function brokerNode({ broker, x, y }, scene, radius, actions) {
  const word = brokerWord(broker, scene);
  const inOffice = scene.controller === broker.id;
  const notes = [inOffice && 'controller', word.toLowerCase(), ...broker.faults].filter(Boolean);
  const label = [`Broker ${broker.id}`, ...notes].join(', ');
  const small = { 'font-size': Math.max(radius * 0.36, 9.5) };
  return h(
    'g',
    {
      class: `broker ${word.toLowerCase()}`,
      transform: `translate(${x} ${y})`,
      ...pressable(label, () => openMenu(actions, label, nodeChoices(broker, scene))),
    },
    h('circle', { r: radius }),
    h(
      'text',
      { class: 'id', y: radius * (word ? 0.12 : 0.3), 'font-size': radius * 0.9 },
      broker.id,
    ),
    h('text', { class: 'word', y: radius * 0.56, ...small }, word),
    inOffice &&
      h('rect', { class: 'office', x: -38, y: -radius - 9, width: 76, height: 16, rx: 8 }),
    inOffice && h('text', { class: 'office', y: -radius + 3 }, 'controller'),
    broker.rack !== null && h('text', { class: 'rack', y: radius + 12 }, `rack ${broker.rack}`),
  );
}

/** @type {(voter: Voter, x: number, width: number, scene: Scene, actions: PictureActions) => VNode} */
function voterBox(voter, x, width, scene, actions) {
  const word = voterWord(voter, scene);
  const label = [`Controller ${voter.id}`, word.toLowerCase(), ...voter.faults].join(', ');
  const look = word === 'active' ? 'active' : voter.process === 'stopped' ? 'out' : '';
  return h(
    'g',
    {
      class: `bar voter ${look} ${voter.faults.length > 0 || voter.process === 'paused' ? 'fault' : ''}`,
      ...pressable(label, () => openMenu(actions, label, nodeChoices(voter, scene))),
    },
    h('rect', { x, y: 1, width: width - 3, height: NET.top - 1, rx: 5 }),
    h('text', { x: x + width / 2, y: 16 }, width > 100 ? `${voter.id} ${word}` : voter.id),
  );
}

/** The registry fills the top bar. In KRaft mode the controllers share it.
 * @type {(scene: Scene, actions: PictureActions) => Child} */
function metadataBar(scene, actions) {
  const { voters, outage } = scene;
  const name = voters.length > 0 ? 'Controllers' : outage ? 'Registry' : 'Registry (ZooKeeper)';
  const label = outage && voters.length === 0 ? `${name}: OUT` : name;
  const width = voters.length > 0 ? 88 : NET.width - 4;
  const share = (NET.width - width - 4) / voters.length;
  const choices = [
    { label: 'Outage', line: 'outage' },
    { label: 'Heal all', line: 'heal' },
  ];
  return [
    h(
      'g',
      {
        class: `bar ${outage ? 'out' : ''}`,
        ...pressable(label, () => openMenu(actions, label, choices)),
      },
      h('rect', { x: 2, y: 1, width, height: NET.top - 1, rx: 5 }),
      h('text', { x: 2 + width / 2, y: 16 }, label),
    ),
    voters.map((voter, index) => voterBox(voter, width + 5 + index * share, share, scene, actions)),
  ];
}

/** @type {(scene: Scene, actions: PictureActions) => VNode} */
export function networkView(scene, actions) {
  const places = placeBrokers(scene.brokers);
  const radius = Math.max(Math.min(34, 200 / places.length), 10);
  return h(
    'svg',
    { viewBox: `0 0 ${NET.width} ${NET.height}`, class: 'network', 'aria-label': 'The network' },
    places.map((place) => [
      wire(place, metadataParty(scene), place.broker.reaches_registry, actions),
      wire(place, 'clients', place.broker.clients_reach, actions),
    ]),
    places.map((one, index) =>
      places.slice(index + 1).map((other) => peerLink(one, other, scene, radius, actions)),
    ),
    metadataBar(scene, actions),
    h(
      'g',
      { class: 'bar' },
      h('rect', { x: 2, y: NET.bottom, width: NET.width - 4, height: NET.top - 1, rx: 5 }),
      h('text', { x: NET.width / 2, y: NET.bottom + 15 }, 'Clients'),
    ),
    places.map((place) => brokerNode(place, scene, radius, actions)),
  );
}
