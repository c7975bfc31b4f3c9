// The whole page, as a function of its state.
import { h, seconds } from './dom.js';
import { lessonView } from './lesson.js';
import { openMenu } from './menu.js';
import { pictureView } from './picture.js';
import { isReplay, replayControls } from './replay.js';
import { invitationView } from './room.js';

function swapTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}

/** @type {(state: State, actions: Actions) => Child} */
function liveControls({ scene, lessons, room }, actions) {
  /** @type {(label: string, line: string) => VNode} */
  const button = (label, line) => h('button', { onclick: () => actions.run(line) }, label);
  const speeds = [0.1, 0.25, 0.5, 1, 2].map((speed) => ({
    label: `${speed}×`,
    line: `speed ${speed}`,
  }));
  const parts = [...new Set(lessons.map(({ part }) => part))];
  /** @type {(event: SubmitEvent) => void} */
  const present = (event) => {
    event.preventDefault();
    const name = new FormData(/** @type {HTMLFormElement} */ (event.target)).get('name');
    actions.lesson('start', { name: String(name) });
  };
  return [
    h(
      'span',
      { class: 'group' },
      scene && [
        scene.frozen ? button('Thaw', 'thaw') : button('Freeze', 'freeze'),
        button('Step', 'step'),
        h(
          'button',
          { onclick: () => openMenu(actions, 'The speed of the clock', speeds) },
          'Speed',
        ),
        button('Heal', 'heal'),
      ],
    ),
    h(
      'form',
      { class: 'group', onsubmit: present },
      h(
        'select',
        { name: 'name', 'aria-label': 'Lessons' },
        parts.map((label) =>
          h(
            'optgroup',
            { label },
            lessons
              .filter(({ part }) => part === label)
              .map(({ name, title }) => h('option', { value: name }, title)),
          ),
        ),
      ),
      h('button', {}, 'Present'),
    ),
    room &&
      h(
        'span',
        { class: 'group' },
        h('button', { onclick: () => actions.change({ showsInvitation: true }) }, 'QR code'),
        h('button', { onclick: () => actions.saveVotes() }, 'Save votes'),
      ),
  ];
}

/** @type {(state: State, actions: Actions) => VNode} */
function topBar(state, actions) {
  const { scene, canAct, connected } = state;
  const replay = isReplay();
  const pace = scene?.frozen ? 'FROZEN' : scene && scene.speed !== 1 ? `${scene.speed}×` : '';
  return h(
    'header',
    { class: 'top' },
    h('h1', {}, replay ? 'Brokerlab replay' : 'Brokerlab'),
    h('span', { class: 'clock' }, scene ? seconds(scene.time_ms) : ''),
    h('strong', { class: 'pace' }, pace),
    h('strong', { class: 'bad', role: 'alert' }, connected ? '' : 'No connection. Trying again…'),
    replay
      ? replayControls(actions)
      : canAct
        ? liveControls(state, actions)
        : h(
            'span',
            { class: 'group' },
            'View only',
            state.room && h('a', { href: '/vote' }, 'Answer the questions'),
          ),
    h('button', { onclick: swapTheme, 'aria-label': 'Light or dark' }, '◐'),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
function dialogView({ invitation, showsInvitation }, actions) {
  const close = () => actions.change({ showsInvitation: false });
  return h(
    'dialog',
    {
      id: 'invitation',
      'aria-label': 'QR code',
      onclose: close,
      onclick: close,
    },
    showsInvitation && invitation && invitationView(invitation),
  );
}

/** @type {(state: State, actions: Actions) => Child} */
function reportView({ report }, actions) {
  const isLong = !!report && report.text.split('\n').length > 2;
  return h(
    'footer',
    { class: isLong ? 'long' : '', role: 'log' },
    report && [
      h('code', {}, `$ ctl ${report.line}`),
      h('pre', { class: report.done ? '' : 'bad', tabindex: isLong && 0 }, report.text),
      isLong && h('button', { onclick: () => actions.change({ report: null }) }, 'Close'),
    ],
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
function noLabView({ canAct, lesson, room, invitation }, actions) {
  return h(
    'main',
    { class: 'bare' },
    canAct && room && invitation && invitationView(invitation),
    h('p', {}, lesson ? "The lesson's cluster will be here." : 'No cluster is running.'),
    canAct &&
      !lesson &&
      h('button', { class: 'main', onclick: () => actions.run('up') }, 'Start three brokers'),
    canAct &&
      !lesson &&
      h('button', { onclick: () => actions.run('up --mode kraft') }, 'Start them in KRaft mode'),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
export function pageView(state, actions) {
  const { scene, lesson, canAct } = state;
  return h(
    'div',
    { class: `page ${lesson ? 'with-lesson' : ''} ${canAct ? 'acting' : ''}` },
    topBar(state, actions),
    scene ? pictureView(state, scene, actions) : noLabView(state, actions),
    lesson && lessonView(lesson, state, actions),
    reportView(state, actions),
    dialogView(state, actions),
  );
}
