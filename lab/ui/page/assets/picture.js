// The picture of a cluster. The page around it calls only `pictureView` and `pictureDrawn`.
import { h } from './dom.js';
import { logsView } from './logs.js';
import { menuDrawn, menuView } from './menu.js';
import { networkView } from './network.js';
import { alertsView, clientsView, registryView } from './panels.js';
import { plotsView } from './plots.js';
import { quorumView } from './quorum.js';
import { timelineView } from './timeline.js';

/** @type {(state: PictureState, scene: Scene, actions: PictureActions) => VNode} */
export function pictureView(state, scene, actions) {
  return h(
    'main',
    { class: `picture ${state.connected ? '' : 'stale'}` },
    alertsView(scene),
    h(
      'section',
      { class: 'cluster' },
      networkView(scene, actions),
      scene.voters.length > 0 ? quorumView(scene) : registryView(scene),
    ),
    h(
      'section',
      { class: 'data' },
      h('div', { class: 'topics' }, clientsView(scene, actions, state.canAct)),
      logsView(state, scene, actions),
    ),
    h('section', { class: 'past' }, timelineView(state, scene, actions)),
    h('section', { class: 'trends' }, plotsView(state, scene)),
    menuView(state, actions),
  );
}

/** Call it after each patch of the document. @type {(state: PictureState) => void} */
export function pictureDrawn(state) {
  menuDrawn(state);
}
