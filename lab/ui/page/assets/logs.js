// Each partition: its leader and ISR on record, and every replica's log as a row of cells.
import { h } from './dom.js';
import { openMenu } from './menu.js';

const EPOCH_COLOURS = 6;
const TRUNCATION_SHOWN_MS = 8000;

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

/** @type {(replica: Replica, offset: number, step: number, cut: Truncation | undefined) => VNode} */
function cell(replica, offset, step, cut) {
  const isCut = !!cut && offset + step > cut.to && offset < cut.from;
  if (offset >= replica.end || offset + step <= replica.start) {
    return h('i', { class: isCut ? 'gone' : 'empty' }, isCut && '✕');
  }
  const newest = Math.min(offset + step, replica.end) - 1;
  const epoch = epochAt(replica, newest);
  const colour = epoch === null ? '' : `e${epoch % EPOCH_COLOURS}`;
  const looks = [colour, newest >= replica.high_watermark && 'open', isCut && 'rewritten'];
  return h('i', { class: looks.filter(Boolean).join(' ') }, epoch === null ? '' : epoch % 100);
}

/** @type {(replica: Replica, partition: Partition, process: string) => [string, string]} */
function roleOf({ broker, role, leader }, partition, process) {
  if (role === 'leader' && partition.leader !== broker) return ['ZOMBIE', 'bad'];
  if (process !== 'running') return [process === 'paused' ? 'PAUSED' : 'DOWN', 'bad'];
  if (role === 'leader') return ['leads', 'lead'];
  if (partition.leader === broker) return ['NOT TOLD', 'bad'];
  if (role === 'none') return ['no role', 'warn'];
  return leader === partition.leader ? ['follows', ''] : [`follows ${leader}!`, 'warn'];
}

/** @type {(replica: Replica, partition: Partition, scene: Scene, span: Span, cuts: Truncation[]) => VNode} */
function replicaRow(replica, partition, scene, { first, step, cells }, cuts) {
  const process = scene.brokers.find(({ id }) => id === replica.broker)?.process ?? 'stopped';
  const [role, look] = roleOf(replica, partition, process);
  const cut = cuts.findLast(({ broker }) => broker === replica.broker);
  const isIn = (/** @type {number[]} */ brokers) => brokers.includes(replica.broker);
  const round = replica.high_watermark >= replica.end ? Math.ceil : Math.floor;
  const mark = round((replica.high_watermark - first) / step) / cells;
  return h(
    'div',
    { class: `replica ${process}` },
    h('b', {}, replica.broker),
    h('span', { class: `role ${look}` }, role),
    h('span', { class: 'isr' }, isIn(partition.isr) ? 'ISR' : isIn(partition.elr) ? 'ELR' : ''),
    h(
      'span',
      { class: 'cells', 'aria-hidden': 'true' },
      Array.from({ length: cells }, (_, index) => cell(replica, first + index * step, step, cut)),
      mark >= 0 && h('em', { style: `left:${Math.min(mark, 1) * 100}%` }),
    ),
    h('span', { class: 'ends' }, `${replica.high_watermark} / ${replica.end}`),
    cut
      ? h('span', { class: 'cutoff' }, `truncated ${cut.from - cut.to}, back to offset ${cut.to}`)
      : null,
  );
}

/** @type {(partition: Partition, state: PictureState, scene: Scene, cuts: Truncation[], cells: number, actions: PictureActions) => VNode} */
function partitionCard(partition, state, scene, cuts, cells, actions) {
  const { name, leader, epoch, isr, elr, trouble, grave } = partition;
  const span = spanOf(partition, cuts, cells);
  const choices = [
    { label: 'Why?', line: `why ${name}` },
    { label: 'Preferred election', line: `elect preferred ${name}` },
    { label: 'Unclean election', line: `elect unclean ${name}` },
  ];
  return h(
    'article',
    { class: grave ? 'grave' : '', 'aria-label': name },
    h(
      'header',
      {},
      h(
        'button',
        { disabled: !state.canAct, onclick: () => openMenu(actions, name, choices) },
        name,
      ),
      h(
        'span',
        { class: 'record' },
        `leader ${leader ?? 'none'} · epoch ${epoch} · ISR ${isr.join(',') || 'empty'}`,
        elr.length > 0 && ` · ELR ${elr.join(',')}`,
      ),
      h(
        'span',
        { class: 'scale' },
        span.step > 1 && (cells > 10 ? `(a cell is ${span.step} records)` : `×${span.step}`),
      ),
      h('strong', { class: grave ? 'bad' : 'warn' }, trouble),
    ),
    partition.replicas.map((replica) => replicaRow(replica, partition, scene, span, cuts)),
  );
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => Child} */
export function logsView(state, scene, actions) {
  const cuts = recentTruncations(state.events, scene.time_ms);
  const many = scene.partitions.length > 4;
  /** @type {(partition: Partition) => number} */
  const urgency = ({ grave, trouble, name }) => (grave ? 3 : cuts.has(name) ? 2 : trouble ? 1 : 0);
  // A few partitions keep their order. If there are many, those with a problem come first.
  const shown = many
    ? scene.partitions.toSorted((a, b) => urgency(b) - urgency(a))
    : scene.partitions;
  const cells = many ? 10 : 24;
  const troubled = scene.partitions.filter(({ trouble }) => trouble).length;
  const total = scene.partitions.length + scene.partitions_not_drawn;
  return [
    h(
      'div',
      { class: `logs ${many ? 'many' : ''}`, tabindex: 0, 'aria-label': 'Partitions' },
      shown.map((each) =>
        partitionCard(each, state, scene, cuts.get(each.name) ?? [], cells, actions),
      ),
      shown.length === 0 && h('p', {}, 'There is no topic yet.'),
      shown.length === 0 &&
        state.canAct &&
        h(
          'button',
          { onclick: () => actions.run('topic create orders --partitions 3') },
          'Create one',
        ),
    ),
    h(
      'p',
      { class: 'legend' },
      many && h('b', {}, `${total} partitions, ${troubled} in trouble. `),
      'Cell: leader epoch. Hollow: not committed. Bar: high watermark. Numbers: high watermark, log end.',
    ),
  ];
}
