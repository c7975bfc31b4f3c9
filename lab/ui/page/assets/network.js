// The brokers, the clients, their links and the cuts in them.
import { h, pressable } from './dom.js';
import { openMenu, rovingGroup, rovingItem } from './menu.js';
import { holdsBack } from './panels.js';
import { BAR_HEIGHT, VOTERS_LEFT, pointOnWay, shareOfCut, wayBetween } from './places.js';
import { voterWord } from './quorum.js';

/** `there` is true if `from` cannot connect to `to`, and `back` if `to` cannot connect to `from`.
 * @typedef {{ from: Place, to: Place, label: string, look: string, choices: Choice[],
 *   there: boolean, back?: boolean }} Wire */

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

/** A cut is an arrow that runs into a wall. @type {(way: Way, share: number) => VNode} */
export function cutMark(way, share) {
  const { x, y, degrees } = pointOnWay(way, share);
  return h('path', {
    class: 'block',
    d: 'M-14,-6 L-3,0 L-14,6 Z M-2,-11 h4 v22 h-4 Z',
    transform: `translate(${x} ${y}) rotate(${degrees})`,
  });
}

/** @type {(nodes: (Broker | Voter)[], layout: Layout) => Wire[]} */
function peerWires(nodes, { places }) {
  return nodes.flatMap((one, index) =>
    nodes.slice(index + 1).flatMap((other) => {
      const [a, b] = [one.id, other.id];
      const [from, to] = [places.get(String(a)), places.get(String(b))];
      if (!from || !to) return [];
      const [there, back] = [one.cannot_reach.includes(b), other.cannot_reach.includes(a)];
      const cuts = [there && `${a} cannot connect to ${b}`, back && `${b} cannot connect to ${a}`];
      const label = [`Link ${a} to ${b}`, ...cuts.filter(Boolean)].join(', ');
      const choices = [
        { label: 'Cut', line: `cut ${a} ${b}` },
        { label: `Drop ${a} → ${b}`, line: `cut ${a} ${b} --one-way` },
        { label: `Drop ${b} → ${a}`, line: `cut ${b} ${a} --one-way` },
        { label: 'Heal all', line: 'heal' },
      ];
      return { from, to, label, choices, there, back, look: nodes.length > 5 ? 'faint' : '' };
    }),
  );
}

/** A broker's wire goes up to the registry or the active controller. From below it has a wire for
 * each client that uses it. @type {(broker: Broker, state: PictureState, scene: Scene, layout: Layout) => Wire[]} */
function outerWires(broker, state, scene, { places, clients, floor }) {
  const { id } = broker;
  const place = places.get(String(id));
  if (!place) return [];
  /** @type {(party: string, whole: boolean) => Omit<Wire, 'from' | 'to'>} */
  const about = (party, whole) => ({
    label: `Link ${id} to the ${party}${whole ? '' : ', cut'}`,
    choices: [
      { label: 'Cut', line: `isolate ${id} --from ${party}` },
      { label: 'Heal', line: `heal ${id}` },
    ],
    there: !whole,
    look: 'faint',
  });
  /** @type {(y: number) => Place} */
  const onBar = (y) => ({ kind: 'bar', x: place.x, y, radius: 0, width: 0 });
  const active = places.get(String(scene.controller));
  const above = active?.kind === 'voter' ? active : onBar(BAR_HEIGHT);
  const below = { ...about('clients', broker.clients_reach), to: place };
  const users = clients.flatMap(({ party, brokers }) => {
    const [from, use] = [places.get(party), brokers.find((each) => each.broker === id)];
    const isMistaken = use?.does_not_lead && !holdsBack(state, 'belief');
    return from && use ? { ...below, from, look: isMistaken ? 'mistaken' : 'used' } : [];
  });
  return [
    { ...about(metadataParty(scene), broker.reaches_registry), from: place, to: above },
    ...(users.length > 0 ? users : [{ ...below, from: onBar(floor) }]),
  ];
}

/** @type {(wire: Wire, index: number, layout: Layout, actions: PictureActions) => VNode} */
function wireView({ from, to, label, look, choices, there, back }, index, layout, actions) {
  const way = wayBetween(from, to);
  const { start, bend, end } = way;
  const d = `M${start.x},${start.y} Q${bend.x},${bend.y} ${end.x},${end.y}`;
  const share = shareOfCut(layout, from, to);
  return h(
    'g',
    {
      class: `link ${there || back ? 'cut' : look}`,
      ...pressable(label, () => openMenu(actions, label, choices)),
      ...rovingItem(index === 0),
    },
    h('path', { d, class: 'reach' }),
    h('path', { d, class: 'wire' }),
    there && cutMark(way, share),
    !!back && cutMark(wayBetween(to, from), share),
  );
}

/** @type {(broker: Broker, state: PictureState, scene: Scene) => string} */
function brokerWord(broker, state, scene) {
  if (broker.process !== 'running') return broker.process === 'paused' ? 'PAUSED' : 'DOWN';
  const usurps = scene.partitions.some(
    ({ leader, replicas }) =>
      leader !== broker.id && replicas.some((r) => r.broker === broker.id && r.role === 'leader'),
  );
  const isZombie = usurps || (broker.believes_controller && scene.controller !== broker.id);
  if (isZombie && !holdsBack(state, 'belief')) return 'ZOMBIE';
  if (broker.fenced) return 'FENCED';
  // A cut between two brokers is drawn on their link, and is the fault of neither.
  return broker.faults.some((fault) => !/^(cut from|cannot connect)/.test(fault)) ? 'FAULT' : '';
}

/** @type {(broker: Broker, place: Place, state: PictureState, scene: Scene, actions: PictureActions) => VNode} */
function brokerNode(broker, { x, y, radius }, state, scene, actions) {
  const word = brokerWord(broker, state, scene);
  const inOffice = scene.controller === broker.id;
  const notes = [inOffice && 'controller', word.toLowerCase(), ...broker.faults].filter(Boolean);
  const label = [`Broker ${broker.id}`, ...notes].join(', ');
  const isRoomy = radius >= 28;
  const below = [
    !isRoomy && word && h('tspan', { class: 'word' }, word),
    broker.rack !== null && `rack ${broker.rack}`,
    !!scene.groups?.some(({ coordinator }) => coordinator === broker.id) && 'coordinator',
  ].filter(Boolean);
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
      {
        class: 'id',
        y: radius * (word && isRoomy ? 0.12 : 0.34),
        'font-size': Math.max(radius * 0.9, 14),
      },
      broker.id,
    ),
    isRoomy && h('text', { class: 'word', y: radius * 0.54, 'font-size': radius * 0.33 }, word),
    inOffice &&
      h('rect', { class: 'office', x: -38, y: -radius - 11, width: 76, height: 16, rx: 8 }),
    inOffice && h('text', { class: 'office', y: -radius + 1 }, 'controller'),
    below.map((note, index) => h('text', { class: 'note', y: radius + 13 + 12 * index }, note)),
  );
}

/** @type {(voter: Voter, box: Place, scene: Scene, actions: PictureActions) => VNode} */
function voterBox(voter, { x, width }, scene, actions) {
  const word = voterWord(voter, scene);
  const label = [`Controller ${voter.id}`, word.toLowerCase(), ...voter.faults].join(', ');
  const look = word === 'active' ? 'active' : voter.process === 'stopped' ? 'out' : '';
  const text = `${voter.id} ${word}`;
  return h(
    'g',
    {
      class: `bar voter ${look} ${voter.faults.length > 0 || voter.process === 'paused' ? 'fault' : ''}`,
      ...pressable(label, () => openMenu(actions, label, nodeChoices(voter, scene))),
    },
    h('rect', { x: x - width / 2, y: 1, width, height: BAR_HEIGHT - 1, rx: 5 }),
    h('text', { x, y: 17 }, text.length * 7.6 < width ? text : voter.id),
  );
}

/** The registry fills the top bar. In KRaft mode the controllers share it.
 * @type {(scene: Scene, layout: Layout, actions: PictureActions) => Child} */
function metadataBar(scene, layout, actions) {
  const { voters, outage } = scene;
  const name = voters.length > 0 ? 'Controllers' : outage ? 'Registry' : 'Registry (ZooKeeper)';
  const label = outage && voters.length === 0 ? `${name}: OUT` : name;
  const width = voters.length > 0 ? VOTERS_LEFT - 4 : layout.width - 4;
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
      h('rect', { x: 2, y: 1, width, height: BAR_HEIGHT - 1, rx: 5 }),
      h('text', { x: 2 + width / 2, y: 17 }, label),
    ),
    voters.map((voter, index) => voterBox(voter, layout.voterBoxes[index], scene, actions)),
  ];
}

/** @type {(client: Party, state: PictureState) => string} */
export function describeClient({ role, id, brokers }, state) {
  const uses = brokers.map(({ broker, partitions, more, does_not_lead: mistaken }) => {
    const names = [...partitions, ...(more > 0 ? [`${more} more`] : [])].join(', ');
    const doubt = mistaken && !holdsBack(state, 'belief') && `, which does not lead ${mistaken}`;
    return `broker ${broker}${names && ` for ${names}`}${doubt || ''}`;
  });
  return `The ${role} ${id} last used ${uses.join('; ') || 'no leader'}.`;
}

/** @type {(scene: Scene, layout: Layout, choose: (party: string) => void) => Child} */
function clientsBar({ parties = [] }, { width, height, floor, clients, places }, choose) {
  const left = parties.length - clients.length;
  const middle = (floor + height) / 2 + 4;
  return [
    h(
      'g',
      { class: 'bar' },
      h('rect', { x: 2, y: floor, width: width - 4, height: height - floor - 1, rx: 5 }),
      clients.length === 0 && h('text', { class: 'quiet', x: width / 2, y: middle }, 'Clients'),
      left > 0 && h('text', { class: 'quiet', x: width - 44, y: middle }, `${left} more`),
    ),
    clients.map(({ party, role, id, silent_ms }) => {
      const { x = 0, y = 0, width: room = 0 } = places.get(party) ?? {};
      const letters = Math.floor(room / 8.4);
      return h(
        'g',
        {
          class: `client ${silent_ms > 5000 ? 'silent' : ''}`,
          transform: `translate(${x} ${y})`,
          ...pressable(`The ${role} ${id}`, () => choose(party)),
        },
        h('rect', { x: -room / 2, width: room, height: height - y - 4, rx: 5 }),
        h('text', { class: 'note', y: 13 }, role),
        h('text', { y: 29 }, id.length > letters ? `${id.slice(0, letters - 1)}…` : id),
      );
    }),
  ];
}

/** The nodes come before the links, so that Tab reaches them first.
 * @type {(state: PictureState, scene: Scene, layout: Layout, actions: PictureActions, chooseClient: (party: string) => void) => VNode} */
export function networkView(state, scene, layout, actions, chooseClient) {
  const wires = [
    ...peerWires(scene.brokers, layout),
    ...peerWires(
      scene.voters.filter(({ is_broker }) => !is_broker),
      layout,
    ),
    ...scene.brokers.flatMap((broker) => outerWires(broker, state, scene, layout)),
  ];
  const viewBox = `0 0 ${layout.width} ${layout.height}`;
  return h(
    'div',
    { class: 'network', role: 'group', 'aria-label': 'The network' },
    h(
      'svg',
      { viewBox, class: 'nodes' },
      scene.brokers.map((broker) => {
        const place = layout.places.get(String(broker.id));
        return !!place && brokerNode(broker, place, state, scene, actions);
      }),
      metadataBar(scene, layout, actions),
      clientsBar(scene, layout, chooseClient),
    ),
    h(
      'svg',
      { viewBox, class: 'links', ...rovingGroup() },
      wires.map((wire, index) => wireView(wire, index, layout, actions)),
    ),
  );
}
