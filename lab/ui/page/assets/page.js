// The whole page, as a function of its state.
import { challengeView } from './challenge.js';
import { commandLineView, reportView } from './command_line.js';
import { courseView, MODE_NAMES } from './course.js';
import { askFirst, dialogView, openDialog } from './dialog.js';
import { h, seconds } from './dom.js';
import { editorView } from './editor.js';
import { lessonView, recordedLessonView } from './lesson.js';
import { showLink } from './link.js';
import { openMenu } from './menu.js';
import { pictureView } from './picture.js';
import { isReplay, replayControls } from './replay.js';
import { invitationView } from './room.js';
import { remember, remembered } from './storage.js';
import { timeBarView } from './time_bar.js';

const CLOCK_SPEEDS = [0.01, 0.1, 0.25, 0.5, 1, 2];
const FIRST_TOPIC = 'topic create orders --partitions 3 --replication-factor 3';

export function applyTheme() {
  document.documentElement.style.colorScheme = remembered('theme');
}

function swapTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
  remember('theme', style.colorScheme);
}

/** @type {(state: State) => boolean} */
export function hasLab({ scene, activity }) {
  return scene !== null || activity?.home === false;
}

/** True if to start something else would throw away a lesson or a challenge.
 * @type {(state: State) => boolean} */
export function isUnderWay({ activity, lesson, challenge, scene }) {
  if (activity?.home !== false) return false;
  if (!lesson) return challenge?.open === true;
  return lesson.waiting_for !== 'close' && (scene !== null || lesson.prompt > 1);
}

/** @type {(state: State, actions: Actions, act: () => void) => void} */
function afterLeaving(state, actions, act) {
  if (!isUnderWay(state)) return act();
  const text = `“${state.activity?.title}” is not finished. Its cluster will be deleted.`;
  askFirst(actions, 'Leave it?', text, 'Leave', act);
}

/** Starts a lesson, a script, a link or free play.
 * @type {(state: State, actions: Actions, path: string, values?: Record<string, string>) => void} */
export function begin(state, actions, path, values = {}) {
  afterLeaving(state, actions, async () => {
    const { done, text } = await actions.request(path, values);
    // Free play begins with a command, whose report says what has happened.
    if (done || path === '/free') actions.change({ screen: 'lab' });
    if (!text || path === '/free') return;
    openDialog(actions, done ? 'Please note' : 'That cannot be started', () => h('pre', {}, text));
  });
}

/** @type {(state: State, actions: Actions) => void} */
export function leaveActivity(state, actions) {
  afterLeaving(state, actions, async () => {
    await actions.ask('/lesson/close');
    await actions.showCourse();
  });
}

/** @type {(state: State) => string} */
export function simulatedText({ isLocal }) {
  const how = isLocal ? 'install the lab' : 'run `ctl web` without --sim';
  return `The cluster here is simulated. It runs the real code of the broker, but no outside client can connect. For that, ${how}.`;
}

/** @type {(title: string, state: State, actions: Actions, buttons?: Child) => VNode} */
export function panelHeader(title, state, actions, buttons = null) {
  const { canAct, activity } = state;
  const onclick = () => leaveActivity(state, actions);
  return h(
    'header',
    {},
    h('h2', {}, title, ' ', h('small', {}, MODE_NAMES[activity?.mode ?? ''] ?? '')),
    canAct && buttons,
    canAct &&
      activity?.home === false &&
      h('button', { 'aria-label': `Close the ${activity.kind}`, onclick }, '✕'),
  );
}

/** @type {(state: State) => State['screen']} */
function screenShown(state) {
  if (!state.canAct) return 'lab';
  return state.screen === 'lab' && !hasLab(state) ? 'course' : state.screen;
}

/** @type {(scene: Scene, state: State, actions: Actions) => Child} */
function labControls(scene, { activity }, actions) {
  /** @type {(label: string, line: string, look?: string) => VNode} */
  const button = (label, line, look = '') =>
    h('button', { class: look, onclick: () => actions.run(line) }, label);
  const speeds = CLOCK_SPEEDS.map((speed) => ({ label: `${speed}×`, line: `speed ${speed}` }));
  return [
    h(
      'span',
      { class: 'group' },
      scene.frozen ? button('Thaw', 'thaw') : button('Freeze', 'freeze'),
      button('Step', 'step', 'repeats'),
      h('button', { onclick: () => openMenu(actions, 'The speed of the clock', speeds) }, 'Speed'),
      button('Heal', 'heal'),
    ),
    h(
      'span',
      { class: 'group' },
      h(
        'button',
        { title: 'Save all that has happened as a page', onclick: () => actions.save('/record') },
        'Record',
      ),
      !!activity?.simulated && h('button', { onclick: () => showLink(actions) }, 'Link'),
    ),
  ];
}

/** @type {(actions: Actions) => VNode} */
function roomControls(actions) {
  const showCode = () =>
    openDialog(actions, 'QR code', ({ invitation }) => invitation && invitationView(invitation));
  const saveVotes = async () => {
    const { done, text } = await actions.ask('/room/csv');
    // Reading the reply as text has removed its byte order mark.
    if (done) actions.download('votes.csv', `\ufeff${text}`);
  };
  return h(
    'span',
    { class: 'group' },
    h('button', { onclick: showCode }, 'QR code'),
    h('button', { onclick: saveVotes }, 'Save votes'),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
function viewerNote({ room }, actions) {
  const reason =
    'To act, open the whole address that `ctl web` printed, on the machine where it runs. The part after # is a key, which changes each time that `ctl web` starts.';
  const onclick = () => openDialog(actions, 'You can only look', () => h('p', {}, reason));
  return h(
    'span',
    { class: 'group' },
    h('button', { class: 'badge', onclick }, 'View only'),
    room && h('a', { href: '/vote' }, 'Answer the questions'),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
function topBar(state, actions) {
  const { canAct, activity, time, isReady } = state;
  const isInLab = screenShown(state) === 'lab';
  const scene = isInLab ? state.scene : null;
  const stands = time?.paused ? 'PAUSED' : 'FROZEN';
  const pace = scene?.frozen ? stands : scene && scene.speed !== 1 ? `${scene.speed}×` : '';
  const explain = () => openDialog(actions, 'Simulated', () => h('p', {}, simulatedText(state)));
  return h(
    'header',
    { class: 'top' },
    h('h1', {}, isReplay() ? 'Brokerlab replay' : 'Brokerlab'),
    h(
      'span',
      { class: 'group' },
      canAct &&
        screenShown(state) !== 'course' &&
        h('button', { onclick: actions.showCourse }, 'Course'),
      !isInLab &&
        hasLab(state) &&
        h('button', { onclick: () => actions.change({ screen: 'lab' }) }, 'Cluster'),
    ),
    isInLab &&
      !!activity?.simulated &&
      h(
        'button',
        { class: 'badge', onclick: explain },
        'Simulated',
        h('span', {}, ': outside clients need the installed lab'),
      ),
    h('span', { class: 'clock' }, scene ? seconds(scene.time_ms) : ''),
    h('strong', { class: 'pace' }, pace),
    h('strong', { class: 'bad', role: 'alert' }, state.trouble),
    isReplay() && replayControls(actions),
    canAct && scene && labControls(scene, state, actions),
    canAct && state.room && roomControls(actions),
    isReady && !canAct && viewerNote(state, actions),
    h('button', { onclick: swapTheme, 'aria-label': 'Light or dark' }, '◐'),
  );
}

/** What to do next, where free play would otherwise be at a dead end.
 * @type {(state: State, actions: Actions) => Child} */
function bannerView({ scene, canAct, lesson, challenge }, actions) {
  if (!scene || lesson || challenge || isReplay()) return null;
  /** @type {(text: string, label: string, line: string) => VNode} */
  const banner = (text, label, line) =>
    h(
      'p',
      { class: 'banner' },
      text,
      canAct && h('button', { class: 'lit', onclick: () => actions.run(line) }, label),
    );
  if (scene.brokers.length > 0 && scene.brokers.every(({ process }) => process === 'stopped'))
    return banner('The cluster is down. Its data is kept.', 'Start it again', 'up');
  const isEmpty = canAct && scene.partitions.length === 0 && scene.brokers.length >= 3;
  return isEmpty && banner('The cluster has no topic yet.', 'Create one', FIRST_TOPIC);
}

/** @type {(state: State, actions: Actions) => Child} */
function sidePanel(state, actions) {
  if (isReplay()) return recordedLessonView(state, actions);
  if (state.lesson) return lessonView(state.lesson, state, actions);
  return (
    (!!state.challenge || state.activity?.kind === 'challenge') && challengeView(state, actions)
  );
}

/** @type {(state: State, actions: Actions) => Child} */
function mainView(state, actions) {
  const { scene, isReady, canAct, room, invitation } = state;
  const screen = screenShown(state);
  if (screen === 'course') return courseView(state, actions);
  if (screen === 'editor') return editorView(state, actions);
  if (scene) return pictureView(state, scene, actions);
  const text = hasLab(state) ? 'The cluster will be here.' : 'No cluster is running.';
  return h(
    'main',
    { key: 'bare', class: 'bare' },
    canAct && room && invitation && invitationView(invitation),
    h('p', { class: 'soft' }, isReady ? text : 'Starting…'),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
export function pageView(state, actions) {
  const { canAct, time } = state;
  const isInLab = screenShown(state) === 'lab';
  const side = isInLab && sidePanel(state, actions);
  return h(
    'div',
    { class: `page ${side ? 'with-lesson' : ''} ${canAct ? 'acting' : ''}` },
    topBar(state, actions),
    mainView(state, actions),
    side,
    isInLab &&
      !isReplay() &&
      h(
        'footer',
        {},
        bannerView(state, actions),
        reportView(state, actions),
        canAct &&
          h(
            'div',
            { class: 'console' },
            commandLineView(actions),
            time && timeBarView(time, state, actions),
          ),
      ),
    dialogView(state, actions),
  );
}
