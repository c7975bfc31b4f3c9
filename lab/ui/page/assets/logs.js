// Each partition: its leader and ISR on record, and every replica's log as a row of cells.
import { sizeOfBox } from './boxes.js';
import { h } from './dom.js';
import { openMenu, rovingGroup, rovingItem } from './menu.js';
import { holdsBack, INTERNAL_TOPICS } from './panels.js';

const EPOCH_COLOURS = 6;
const TRUNCATION_SHOWN_MS = 8000;
const CARDS_MAX = 4; // With more partitions, most are drawn as tiles.

let openedPartition = '';

/** @typedef {{ from: number, to: number, broker: number }} Truncation */
/** @typedef {{ first: number, step: number, cells: number }} Span */

/** @type {(events: LabEvent[], now: number) => Map<string, Truncation[]>} */
function recentTruncations(events, now) {
  /** @type {Map<string, Truncation[]>} */
  const found = new Map();
  for (const { kind, time_ms, topic, partition, actor, facts } of events) {
    if (kind !== 'log-truncated' || now - time_ms > TRUNCATION_SHOWN_MS) continue;
    const name = `${topic}-${partition}`;
    const cut = {
      from: Number(facts.from),
      to: Number(facts.to),
      broker: Number(actor.split('-')[1]),
    };
    found.set(name, [...(found.get(name) ?? []), cut]);
  }
  return found;
}

/** @type {(replica: Replica, offset: number) => number | null} */
function epochAt({ epochs }, offset) {
  return epochs.findLast(([, start]) => start <= offset)?.[0] ?? null;
}

/** The newest records, and back to wherever the logs diverge.
 * @type {(partition: Partition, cuts: Truncation[], cells: number) => Span} */
function spanOf({ replicas }, cuts, cells) {
  const last = Math.max(...replicas.map(({ end }) => end), ...cuts.map(({ from }) => from));
  const common = Math.min(...replicas.map(({ end }) => end), ...cuts.map(({ to }) => to));
  const forks = replicas
    .flatMap(({ epochs }) => epochs.map(([, start]) => start))
    .filter((start) => {
      const holders = replicas.filter(({ end }) => end > start);
      return new Set(holders.map((r) => epochAt(r, start)).filter((e) => e !== null)).size > 1;
    });
  const step = Math.max(Math.ceil((last - Math.min(common, ...forks)) / (cells - 3)), 1);
  return { first: Math.max(Math.ceil(last / step) - cells, 0) * step, step, cells };
}

/** @type {(scene: Scene, name: string) => Clients['markers']} */
function markersOf(scene, name) {
  return scene.clients.flatMap(({ topic, markers }) =>
    markers.filter(([index]) => `${topic}-${index}` === name),
  );
}

/** @type {(replica: Replica, offset: number, step: number, cut: Truncation | undefined, markers: Clients['markers']) => VNode} */
function cell(replica, offset, step, cut, markers) {
  const isCut = !!cut && offset + step > cut.to && offset < cut.from;
  if (offset >= replica.end || offset + step <= replica.start) {
    return h('i', { class: isCut ? 'gone' : 'empty' }, isCut && '✕');
  }
  const newest = Math.min(offset + step, replica.end) - 1;
  const epoch = epochAt(replica, newest);
  const colour = epoch === null ? '' : `e${epoch % EPOCH_COLOURS}`;
  const looks = [colour, newest >= replica.high_watermark && 'open', isCut && 'rewritten'];
  // Two logs that have one leader epoch at an offset have the same record there.
  const marker = step === 1 && markers.find(([, at, of]) => at === offset && of === epoch);
  if (marker) looks.push('marker');
  const label = marker ? (marker[3] ? 'C' : 'A') : epoch === null ? '' : epoch % 100;
  return h('i', { class: looks.filter(Boolean).join(' ') }, label);
}

/** @type {(replica: Replica, partition: Partition, process: string, judges: boolean) => [string, string]} */
function roleOf({ broker, role, leader }, partition, process, judges) {
  if (judges && role === 'leader' && partition.leader !== broker) return ['ZOMBIE', 'bad'];
  if (process !== 'running') return [process === 'paused' ? 'PAUSED' : 'DOWN', 'bad'];
  if (role === 'leader') return ['leads', 'lead'];
  if (judges && partition.leader === broker) return ['NOT TOLD', 'bad'];
  if (role === 'none') return ['no role', 'warn'];
  return leader === partition.leader ? ['follows', ''] : [`follows ${leader}!`, 'warn'];
}

/** @type {(replica: Replica, partition: Partition, state: PictureState, scene: Scene, span: Span, cuts: Truncation[]) => VNode} */
function replicaRow(replica, partition, state, scene, { first, step, cells }, cuts) {
  const process = scene.brokers.find(({ id }) => id === replica.broker)?.process ?? 'stopped';
  const [role, look] = roleOf(replica, partition, process, !holdsBack(state, 'belief'));
  // After a power cut, the log may be shorter than its broker last said.
  const doubt = scene.power_lost.includes(replica.broker) ? '≤' : '';
  const cut = cuts.findLast(({ broker }) => broker === replica.broker);
  const isIn = (/** @type {number[]} */ brokers) => brokers.includes(replica.broker);
  const round = replica.high_watermark >= replica.end ? Math.ceil : Math.floor;
  const mark = round((replica.high_watermark - first) / step) / cells;
  const stable = Math.max(Math.floor(((replica.stable ?? 0) - first) / step), 0) / cells;
  const markers = markersOf(scene, partition.name);
  return h(
    'div',
    { class: `replica ${process}` },
    h('b', {}, replica.broker),
    h('span', { class: `role ${look}` }, role),
    h('span', { class: 'isr' }, isIn(partition.isr) ? 'ISR' : isIn(partition.elr) ? 'ELR' : ''),
    h(
      'span',
      { class: 'cells', 'aria-hidden': 'true' },
      Array.from({ length: cells }, (_, index) =>
        cell(replica, first + index * step, step, cut, markers),
      ),
      mark >= 0 && h('em', { style: `left:${Math.min(mark, 1) * 100}%` }),
      replica.stable !== null && h('em', { class: 'stable', style: `left:${stable * 100}%` }),
    ),
    h('span', { class: 'ends' }, `${doubt}${replica.high_watermark} / ${doubt}${replica.end}`),
    cut && !holdsBack(state, 'lost')
      ? h('span', { class: 'cutoff' }, `truncated ${cut.from - cut.to}, back to offset ${cut.to}`)
      : null,
  );
}

/** The verdict on a partition, unless a lesson has still to ask for it.
 * @type {(partition: Partition, state: PictureState) => Partition} */
function asShown(partition, state) {
  const isBelief = ['SPLIT BRAIN', 'LEADER NOT TOLD'].includes(partition.trouble);
  return isBelief && holdsBack(state, 'belief')
    ? { ...partition, trouble: '', grave: false }
    : partition;
}

/** @type {(partition: Partition) => Choice[]} */
function partitionChoices({ name, replicas }) {
  const [, topic, index] = /^(.*)-(\d+)$/.exec(name) ?? [];
  const writes = replicas
    .filter(({ role }) => role === 'leader' && !INTERNAL_TOPICS.includes(topic))
    .flatMap(({ broker }) =>
      ['all', '1'].map((acks) => ({
        label: `Write to broker ${broker} with acks=${acks}`,
        line: `produce ${topic} --count 3 --partition ${index} --acks ${acks} --to ${broker}`,
      })),
    );
  return [
    { label: 'Why?', line: `why ${name}` },
    ...writes,
    { label: 'Preferred election', line: `elect preferred ${name}` },
    { label: 'Unclean election', line: `elect unclean ${name}` },
  ];
}

/** A card and a tile begin alike, so the button keeps the focus when one becomes the other.
 * @type {(partition: Partition, look: string, order: number, press: Attributes, heading: Child, body: Child) => VNode} */
function partitionBox({ name, trouble, grave }, look, order, press, heading, body) {
  return h(
    'article',
    {
      class: `${look} ${grave ? 'grave' : trouble ? 'troubled' : ''}`,
      key: name,
      'aria-label': name,
      style: `order:${order}`,
    },
    h(
      'header',
      {},
      h('button', { ...press, title: name, ...rovingItem(order === 0, order) }, name),
      heading,
      trouble && h('strong', { class: grave ? 'bad' : 'warn' }, trouble),
    ),
    body,
  );
}

/** @type {(partition: Partition, order: number, state: PictureState, scene: Scene, cuts: Truncation[], cells: number, actions: PictureActions) => VNode} */
function partitionCard(partition, order, state, scene, cuts, cells, actions) {
  const { name, leader, epoch, isr, elr } = partition;
  const span = spanOf(partition, cuts, cells);
  const stable = partition.replicas.find(({ broker }) => broker === leader)?.stable ?? null;
  const heading = [
    h(
      'span',
      { class: 'record' },
      `leader ${leader ?? 'none'} · epoch ${epoch} · ISR ${isr.join(',') || 'empty'}`,
      elr.length > 0 && ` · ELR ${elr.join(',')}`,
      stable !== null && ` · last stable offset ${stable}`,
    ),
    span.step > 1 && h('span', { class: 'scale' }, `1 cell = ${span.step}`),
  ];
  return partitionBox(
    partition,
    'card',
    order,
    { onclick: () => openMenu(actions, name, partitionChoices(partition)) },
    heading,
    partition.replicas.map((replica) => replicaRow(replica, partition, state, scene, span, cuts)),
  );
}

/** @type {(partition: Partition, order: number, actions: PictureActions) => VNode} */
function partitionTile(partition, order, actions) {
  const { name, leader, isr, replicas } = partition;
  const open = () => {
    openedPartition = name;
    actions.change({});
  };
  const chips = replicas.map(({ broker }) =>
    h('b', { class: broker === leader ? 'lead' : isr.includes(broker) ? '' : 'out' }, broker),
  );
  const heading = h('span', { class: 'chips' }, chips);
  return partitionBox(partition, 'tile', order, { onclick: open }, heading, null);
}

/** How large the cards' text is, and how many cells a log has.
 * @type {(cards: Partition[], hasTiles: boolean) => { scale: number, cells: number, isNarrow: boolean }} */
function fitCards(cards, hasTiles) {
  const { width, height } = sizeOfBox('logs');
  const needed = cards.reduce((sum, { replicas }) => sum + 40 + 21 * replicas.length, 0);
  const room = hasTiles ? 0.9 : Math.min(height / needed, width / 450, 1.4);
  const scale = Math.max(Math.floor(room * 20) / 20, 0.9);
  const isNarrow = width < 380;
  const cells = Math.floor((width / scale - (isNarrow ? 30 : 235)) / 20);
  return { scale, cells: Math.min(Math.max(cells, 6), 36), isNarrow };
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => Child} */
export function logsView(state, scene, actions) {
  const cuts = recentTruncations(state.events, scene.time_ms);
  const all = scene.partitions.map((partition) => asShown(partition, state));
  const many = all.length > CARDS_MAX;
  /** @type {(partition: Partition) => number} */
  const urgency = ({ grave, trouble, name }) => (grave ? 3 : cuts.has(name) ? 2 : trouble ? 1 : 0);
  // If there are many, those with a problem come first. Only the style moves them, so that the
  // focus stays with its partition.
  const sorted = many ? all.toSorted((a, b) => urgency(b) - urgency(a)) : all;
  const cards = sorted.filter(
    ({ name }, index) => !many || index === 0 || name === openedPartition,
  );
  const places = [...cards, ...sorted.filter((each) => !cards.includes(each))];
  const { scale, cells, isNarrow } = fitCards(cards, many);
  const total = all.length + scene.partitions_not_drawn;
  const hasTransactions =
    scene.clients.some(({ markers }) => markers.length > 0) ||
    all.some(({ replicas }) => replicas.some(({ stable }) => stable !== null));
  const troubled = scene.troubled_not_drawn + all.filter(({ trouble }) => trouble).length;
  return [
    h(
      'div',
      {
        class: `logs ${isNarrow ? 'narrow' : ''}`,
        style: `font-size:${scale}rem`,
        'data-box': 'logs',
        role: 'group',
        'aria-label': 'Partitions',
        ...rovingGroup(),
      },
      all.map((each) => {
        const order = places.indexOf(each);
        return cards.includes(each)
          ? partitionCard(each, order, state, scene, cuts.get(each.name) ?? [], cells, actions)
          : partitionTile(each, order, actions);
      }),
      all.length === 0 &&
        h(
          'p',
          { class: 'none' },
          'There is no topic yet. ',
          state.canAct &&
            h(
              'button',
              { onclick: () => actions.run('topic create orders --partitions 3') },
              'Create one',
            ),
        ),
    ),
    h(
      'p',
      { class: 'legend' },
      many && h('b', {}, `${total} partitions, ${troubled} in trouble. `),
      many
        ? 'Filled: leader. Dashed: not in the ISR. Click a name for its logs.'
        : all.length > 0 &&
            'Cell: leader epoch. Hollow: not committed. Bar: high watermark. Numbers: high watermark / log end.',
      hasTransactions && ' C, A: commit or abort marker. Dotted bar: last stable offset.',
    ),
  ];
}
