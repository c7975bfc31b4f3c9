// The picture of a cluster. The page around it calls only `pictureView` and `pictureDrawn`.
import { sizeOfBox, watchBoxes } from './boxes.js';
import { h } from './dom.js';
import { flightsView, keepFlying } from './flights.js';
import { groupsView } from './groups.js';
import { logsView } from './logs.js';
import { menuDrawn, menuView } from './menu.js';
import { describeClient, networkView } from './network.js';
import { alertsView, clientsView, registryView } from './panels.js';
import { layOutNetwork } from './places.js';
import { plotsView } from './plots.js';
import { quorumView } from './quorum.js';
import { describeMessage, requestsView } from './requests.js';
import { timelineView } from './timeline.js';
import { advanceTrail, isFollowing, stopFollowing, trailStepNow, trailView } from './trail.js';

const pointedAt = {
  /** @type {Message | null} */
  message: null,
  client: '',
  showsRequests: false,
};
/** @type {PictureActions | null} */
let actionsOfPicture = null;

/** @type {(state: PictureState, scene: Scene) => string} */
function captionOf(state, scene) {
  const step = trailStepNow(performance.now());
  if (step) return step.message.text;
  if (pointedAt.message) return describeMessage(pointedAt.message);
  const client = scene.parties?.find(({ party }) => party === pointedAt.client);
  return client ? describeClient(client, state) : '';
}

/** @type {(scene: Scene) => Child} */
function keyToMessages({ messages, sampled }) {
  if (!messages) return null;
  const kinds = { records: 'records', fetch: 'fetch', ack: 'ack', control: 'control' };
  return [
    Object.entries({ ...kinds, heartbeat: 'heartbeat', error: 'error' }).map(([look, name]) =>
      h('span', { class: `key ${look}` }, name),
    ),
    h('span', {}, sampled ? '(a sample)' : '(click one)'),
  ];
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => VNode} */
function clusterPanel(state, scene, actions) {
  const layout = layOutNetwork(scene, sizeOfBox('network'));
  const caption = captionOf(state, scene);
  /** @type {(client: string) => void} */
  const chooseClient = (client) => {
    Object.assign(pointedAt, { message: null, client: client === pointedAt.client ? '' : client });
    actions.change({});
  };
  const close = () => {
    stopFollowing();
    chooseClient('');
  };
  return h(
    'section',
    { class: 'cluster' },
    h(
      'div',
      { class: 'drawing', 'data-box': 'network' },
      networkView(state, scene, layout, actions, chooseClient),
      flightsView(scene, layout, pointedAt.message, (message) => pointAt(message, actions)),
    ),
    caption
      ? h(
          'p',
          { class: 'caption' },
          h('span', {}, caption),
          h('button', { 'aria-label': 'Show all messages again', onclick: close }, '✕'),
        )
      : h('p', { class: 'legend keys' }, keyToMessages(scene)),
  );
}

/** @type {(message: Message, actions: PictureActions) => void} */
function pointAt(message, actions) {
  pointedAt.message = message.id === pointedAt.message?.id ? null : message;
  actions.change({});
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => VNode} */
function pastPanel(state, scene, actions) {
  const shown = isFollowing() ? 'One record' : pointedAt.showsRequests ? 'Requests' : 'Events';
  /** @type {(name: string) => VNode} */
  const tab = (name) => {
    const show = () => {
      if (name === shown) return;
      stopFollowing();
      pointedAt.showsRequests = name === 'Requests';
      actions.change({});
    };
    return h('button', { 'aria-pressed': String(name === shown), onclick: show }, name);
  };
  const tabs = h(
    'span',
    { class: 'tabs' },
    !!scene.messages && [tab('Events'), tab('Requests'), isFollowing() && tab('One record')],
  );
  if (shown === 'Events')
    return h('section', { class: 'past' }, timelineView(state, scene, actions, tabs));
  const note = scene.sampled ? 'A sample. Slow the clock or freeze it to see each.' : 'The latest.';
  return h(
    'section',
    { class: 'past' },
    h(
      'div',
      { class: 'listing' },
      shown === 'Requests'
        ? requestsView(scene, pointedAt.message, (message) => pointAt(message, actions))
        : trailView(scene, actions),
    ),
    h('p', { class: 'told' }, tabs, h('span', { class: 'record' }, shown === 'Requests' && note)),
  );
}

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => VNode} */
export function pictureView(state, scene, actions) {
  actionsOfPicture = actions;
  advanceTrail(scene, actions);
  if (pointedAt.message && pointedAt.message.time_ms > scene.time_ms + 1000)
    pointedAt.message = null;
  return h(
    'main',
    { class: `picture ${state.connected ? '' : 'stale'}` },
    h(
      'div',
      { class: 'panels' },
      alertsView(state, scene),
      clusterPanel(state, scene, actions),
      h(
        'section',
        { class: 'data' },
        h('div', { class: 'topics' }, clientsView(state, scene, actions)),
        logsView(state, scene, actions),
        groupsView(scene),
      ),
      h(
        'section',
        { class: 'sessions' },
        scene.voters.length > 0 ? quorumView(scene) : registryView(scene),
      ),
      pastPanel(state, scene, actions),
      h('section', { class: 'trends' }, plotsView(state, scene)),
    ),
    menuView(state, actions),
  );
}

/** Call it after each patch of the document. @type {(state: PictureState) => void} */
export function pictureDrawn(state) {
  menuDrawn(state);
  if (actionsOfPicture) watchBoxes(actionsOfPicture);
  keepFlying();
  if (state.scene) return;
  stopFollowing();
  pointedAt.message = null;
}
