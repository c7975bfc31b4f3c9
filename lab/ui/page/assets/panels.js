// The registry's ephemeral nodes, the clients' counts, and the alerts.
import { h, seconds } from './dom.js';
import { openMenu } from './menu.js';
import { followRecord } from './trail.js';

export const INTERNAL_TOPICS = ['__consumer_offsets', '__transaction_state'];

/** True while a lesson has still to ask for it. @type {(state: PictureState, what: 'belief' | 'lost') => boolean} */
export function holdsBack({ heldBack }, what) {
  return heldBack.includes(what);
}

/** @type {(acks: number) => string} */
function acksName(acks) {
  return `acks=${acks < 0 ? 'all' : acks}`;
}

/** @type {(topic: string) => Choice[]} */
function loadChoices(topic) {
  const line = `load start ${topic}`;
  return [
    { label: 'With acks=all', line },
    { label: 'With acks=1', line: `${line} --acks 1` },
    { label: 'With acks=0', line: `${line} --acks 0` },
    { label: 'Read by a group', line: `${line} --group readers` },
  ];
}

/** @type {(path: string, owner: Broker | ClientSession, scene: Scene) => VNode} */
export function sessionRow(path, { session }, { sessions_stand_still: standsStill }) {
  const share = session && session.timeout_ms > 0 ? session.left_ms / session.timeout_ms : 0;
  return h(
    'li',
    { class: standsStill ? 'still' : session?.ending ? 'ending' : '' },
    h('code', { title: path }, path),
    h('span', { class: 'gauge' }, h('span', { style: `width:${Math.min(share, 1) * 100}%` })),
    h(
      'span',
      { class: 'left' },
      standsStill
        ? 'stands still'
        : session?.ending
          ? `ends in ${seconds(session.left_ms)}`
          : 'renewed',
    ),
  );
}

/** @type {(client: ClientSession) => string[]} */
function clientSessionLabels({ owner, nodes, node_count: count }) {
  const name = owner.replace(/^client:/, '');
  if (count === 0) return [`${name}: no node`];
  const more = count > nodes.length ? [`${name}: ${count - nodes.length} more nodes`] : [];
  return [...nodes.map((path) => `${name}: ${path}`), ...more];
}

/** @type {(scene: Scene) => VNode} */
export function registryView(scene) {
  const { brokers, controller } = scene;
  const rows = [
    ...scene.client_sessions.flatMap((client) =>
      clientSessionLabels(client).map((label) => sessionRow(label, client, scene)),
    ),
    ...brokers
      .filter(({ id }) => id === controller)
      .map((b) => sessionRow(`/controller = ${b.id}`, b, scene)),
    ...brokers.filter((b) => b.registered).map((b) => sessionRow(`/brokers/ids/${b.id}`, b, scene)),
    ...brokers
      .filter((b) => b.reports)
      .map((b) => sessionRow(`/lab_reachability/${b.id}`, b, scene)),
  ];
  return h(
    'ul',
    {
      class: 'znodes',
      'aria-label': 'Ephemeral nodes and their sessions',
    },
    rows.length > 0 ? rows : h('li', {}, 'No session is open.'),
  );
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => Child} */
export function clientsView(state, scene, actions) {
  const { clients, partitions } = scene;
  const topics = new Set(partitions.map(({ name }) => name.replace(/-\d+$/, '')));
  for (const name of INTERNAL_TOPICS) topics.delete(name);
  /** @type {(count: number | null | undefined, word: string, alarm?: string) => VNode} */
  const tally = (count, word, alarm = '') =>
    h('span', { class: count ? alarm : '' }, h('b', {}, count ?? '?'), ` ${word}`);
  // A recording has losses only at its end, and only if they could be counted then.
  /** @type {(lost: number | null) => Child} */
  const losses = (lost) =>
    !holdsBack(state, 'lost') && (lost !== null || !!scene.messages) && tally(lost, 'lost', 'bad');
  return [...topics].map((topic) => {
    const counts = clients.find((each) => each.topic === topic);
    const load = counts?.load;
    const startOrStop = () =>
      load
        ? actions.run(`load stop ${topic}`)
        : openMenu(actions, `Start a load on ${topic}`, loadChoices(topic));
    const outside = counts?.outside ?? [];
    const total = h(
      'p',
      { class: 'clients' },
      h('strong', {}, topic),
      counts
        ? [
            tally(counts.acked, 'acknowledged'),
            // No broker knows how many writes of an outside client have failed.
            (outside.length === 0 || counts.failed > 0) && tally(counts.failed, 'failed', 'warn'),
            losses(counts.lost),
            counts.read !== null && tally(counts.read, 'read'),
            !!load && [
              tally(load.pending, 'waiting'),
              h('span', { class: 'record' }, acksName(load.acks)),
            ],
          ]
        : h('span', {}, 'no writes'),
      h(
        'span',
        { class: 'buttons' },
        !!scene.trails &&
          h(
            'button',
            { onclick: () => followRecord(topic, state, scene, actions) },
            'Follow one record',
          ),
        state.canAct && h('button', { onclick: startOrStop }, load ? 'Stop load' : 'Start load'),
      ),
    );
    const producers = outside.map(({ client, acks, acked, lost }) =>
      h(
        'p',
        { class: 'clients outside' },
        h('span', { class: 'client-id', title: client }, client),
        tally(acked, `${acks ? 'acknowledged' : 'received'} with ${acksName(acks)}`),
        losses(lost),
      ),
    );
    return [total, producers];
  });
}

/** @type {(names: string[]) => string} */
function someOf(names) {
  return names.length > 2 ? `${names[0]} and ${names.length - 1} more` : names.join(' and ');
}

/** Where a broker's belief differs from the record. @type {(scene: Scene) => string[]} */
function disputes({ brokers, partitions, controller, voters }) {
  const record = voters.length > 0 ? 'metadata log' : 'registry';
  return brokers.flatMap(({ id, believes_controller }) => {
    /** @type {(leads: boolean) => Partition[]} */
    const mistaken = (leads) =>
      partitions.filter(
        ({ leader, replicas }) =>
          (leader === id) !== leads &&
          replicas.some((r) => r.broker === id && (r.role === 'leader') === leads),
      );
    const claimed = mistaken(true);
    const untold = mistaken(false).filter(({ trouble }) => trouble === 'LEADER NOT TOLD');
    const heirs = [
      ...new Set(claimed.map(({ leader }) => (leader === null ? 'nobody' : `broker ${leader}`))),
    ];
    return [
      claimed.length > 0 &&
        `SPLIT BRAIN: broker ${id} believes that it leads ${someOf(claimed.map((p) => p.name))}. The ${record} says ${someOf(heirs)}.`,
      untold.length > 0 &&
        `Broker ${id} has not heard that it leads ${someOf(untold.map((p) => p.name))}.`,
      believes_controller &&
        controller !== id &&
        `Broker ${id} believes that it is the controller, and is not.`,
    ].filter((text) => text !== false);
  });
}

/** @type {(state: PictureState, scene: Scene) => VNode} */
export function alertsView(state, scene) {
  const faults = scene.brokers
    .filter((broker) => broker.faults.length > 0)
    .map(({ id, faults }) => `Broker ${id}: ${faults.join('; ')}.`);
  for (const { id, is_broker, faults: own } of scene.voters) {
    if (!is_broker && own.length > 0) faults.push(`Controller ${id}: ${own.join('; ')}.`);
  }
  const isKraft = scene.voters.length > 0;
  if (scene.outage) {
    faults.unshift(
      isKraft ? 'No broker can reach a controller.' : 'Nobody can reach the registry.',
    );
  }
  if (isKraft && scene.controller === null) {
    faults.unshift('No controller is active, so no leader and no ISR can change.');
  }
  return h(
    'div',
    { class: 'alerts', role: 'status' },
    !holdsBack(state, 'belief') && disputes(scene).map((text) => h('p', { class: 'grave' }, text)),
    faults.length > 0 && h('p', {}, faults.join(' ')),
  );
}
