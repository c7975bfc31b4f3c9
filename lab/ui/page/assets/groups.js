// Each consumer group: its coordinator, its members with their partitions, the commits and the lag.
import { h } from './dom.js';

/** @type {(name: string, partitions: Group['partitions']) => VNode} */
function memberRow(name, partitions) {
  return h(
    'li',
    {},
    h('b', { class: 'client-id', title: name }, name),
    partitions.length === 0 && h('span', { class: 'record' }, 'no partition'),
    partitions.map(({ name: partition, committed, lag }) =>
      h(
        'span',
        { class: 'share' },
        partition,
        h(
          'small',
          {},
          committed === null ? ' no commit' : ` commit ${committed}, lag ${lag ?? '?'}`,
        ),
      ),
    ),
  );
}

/** @type {(group: Group) => VNode} */
function groupCard({ name, coordinator, state, generation, members, partitions, whole, lag }) {
  const unassigned = partitions.filter(({ member }) => member === null);
  return h(
    'div',
    { class: 'consumers', role: 'group', 'aria-label': `Group ${name}` },
    h(
      'header',
      {},
      h('strong', { class: 'client-id' }, `Group ${name}`),
      h('span', { class: 'record' }, `coordinator ${coordinator} · generation ${generation}`),
      h(
        'span',
        { class: state === null ? 'bad' : state.endsWith('Rebalance') ? 'warn' : '' },
        state ?? 'The coordinator is down.',
      ),
      h('span', {}, 'lag ', h('b', {}, lag ?? '?')),
    ),
    h(
      'ul',
      {},
      members.map((client, index) =>
        memberRow(
          client,
          partitions.filter(({ member }) => member === index),
        ),
      ),
      unassigned.length > 0 && memberRow('no member', unassigned),
      !whole && h('li', { class: 'record' }, 'There is more: see `ctl group describe`.'),
    ),
  );
}

/** @type {(scene: Scene) => Child} */
export function groupsView({ groups = [] }) {
  return groups.length > 0 && h('div', { class: 'groups', tabindex: 0 }, groups.map(groupCard));
}
