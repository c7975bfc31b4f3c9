// KRaft mode: each controller's role, vote and metadata log, and the brokers' sessions.
import { h } from './dom.js';
import { sessionRow } from './panels.js';

/** @type {(voter: Voter, scene: Scene) => string} */
export function voterWord({ id, process, belief }, { controller }) {
  if (process !== 'running') return process === 'paused' ? 'PAUSED' : 'DOWN';
  if (id === controller) return 'active';
  return belief?.role ?? 'starting';
}

/** @type {(voter: Voter, scene: Scene) => VNode} */
function voterRow(voter, scene) {
  const { belief } = voter;
  const word = voterWord(voter, scene);
  const knowsLog = belief !== null && belief.end !== null;
  return h(
    'tr',
    { class: voter.process === 'running' ? '' : 'bad' },
    h('th', { scope: 'row' }, voter.id),
    h('td', {}, word === 'follower' ? `follows ${belief?.leader}` : word),
    h('td', {}, belief?.epoch ?? ''),
    h('td', {}, belief?.voted_for ?? ''),
    h('td', {}, knowsLog ? `${belief.high_watermark} / ${belief.end}` : belief && '?'),
  );
}

/** @type {(broker: Broker, scene: Scene) => VNode} */
function registrationRow(broker, scene) {
  const name = `broker ${broker.id}`;
  if (broker.registered && broker.session) return sessionRow(name, broker, scene);
  const state = broker.fenced ? 'fenced' : broker.registered ? 'unfenced' : 'not registered';
  return h('li', {}, h('code', {}, name), h('b', { class: broker.fenced ? 'bad' : '' }, state));
}

/** @type {(scene: Scene) => Child} */
export function quorumView(scene) {
  const headings = ['Node', 'Role', 'Epoch', 'Vote', 'Committed/end'];
  return [
    h(
      'table',
      { class: 'quorum', 'aria-label': 'The controllers and their metadata logs' },
      h(
        'tr',
        {},
        headings.map((heading) => h('th', { scope: 'col' }, heading)),
      ),
      scene.voters.map((voter) => voterRow(voter, scene)),
    ),
    h(
      'ul',
      {
        class: 'znodes registrations',
        'aria-label': 'The brokers and their sessions',
      },
      scene.brokers.map((broker) => registrationRow(broker, scene)),
    ),
  ];
}
