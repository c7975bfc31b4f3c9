// The first screen: the course with its progress, and free play.
import { askFirst } from './dialog.js';
import { h } from './dom.js';
import { showGlossary } from './glossary.js';
import { askForLink } from './link.js';
import { begin, hasLab, simulatedText } from './page.js';
import { invitationView } from './room.js';
import { remember, remembered } from './storage.js';

/** @type {Record<string, string>} */
export const MODE_NAMES = { zookeeper: 'ZooKeeper', kraft: 'KRaft' };
const STAGE_MARKS = { new: '', started: '…', helped: '✓', done: '✓' };
const STAGE_NAMES = {
  new: '',
  started: 'started',
  helped: 'passed, after the solution was shown',
  done: 'done',
};

/** What the user has chosen for all that they start. */
export const startChoices = {
  mode: remembered('mode') === 'kraft' ? 'kraft' : 'zookeeper',
  student: remembered('student'),
};

/** @type {(item: CourseItem) => boolean} */
function isFinished({ stage }) {
  return stage === 'done' || stage === 'helped';
}

/** @type {(item: CourseItem, state: State, actions: Actions) => void} */
function startItem({ name, kind, modes }, state, actions) {
  const { mode, student } = startChoices;
  begin(state, actions, '/lesson/start', {
    name,
    mode: modes.indexOf(mode) > 0 ? mode : '', // The first is its usual one.
    student: kind === 'challenge' ? student.trim() : '',
  });
}

/** @type {(item: CourseItem, state: State, actions: Actions) => VNode} */
function itemView(item, state, actions) {
  const isOpen = item.name === state.activity?.name;
  const { stage, title, kind, modes, part } = item;
  return h(
    'li',
    {},
    h(
      'button',
      {
        class: `item ${stage} ${item.next ? 'next' : ''}`,
        'data-name': item.name,
        'aria-current': isOpen,
        onclick: () => startItem(item, state, actions),
      },
      h('i', { title: STAGE_NAMES[stage] }, STAGE_MARKS[stage]),
      h('span', {}, title),
      isOpen && h('small', { class: 'open' }, 'open now'),
      kind === 'challenge' && part !== 'Challenges' && h('small', {}, 'challenge'),
      !modes.includes(startChoices.mode) && h('small', {}, `${MODE_NAMES[modes[0]]} only`),
    ),
  );
}

/** @type {(items: CourseItem[]) => VNode} */
function progressView(items) {
  return h('span', { class: 'soft' }, `${items.filter(isFinished).length} of ${items.length} done`);
}

/** @type {(state: State, actions: Actions) => VNode} */
function nextCard(state, actions) {
  const { course, activity } = state;
  const next = course.find((item) => item.next);
  const isOpen = !!activity && activity.kind !== 'free';
  const back = () => actions.change({ screen: 'lab' });
  return h(
    'section',
    { class: 'card lead' },
    h('header', {}, h('h2', {}, 'The course'), progressView(course)),
    h('progress', {
      'aria-label': 'Your progress',
      max: Math.max(course.length, 1),
      value: course.filter(isFinished).length,
    }),
    h(
      'p',
      { class: 'up-next' },
      isOpen ? activity.title : (next?.title ?? 'You have done it all.'),
    ),
    h(
      'p',
      { class: 'buttons' },
      isOpen
        ? h('button', { class: 'main', onclick: back }, 'Go back to it')
        : !!next &&
            h(
              'button',
              { class: 'main', onclick: () => startItem(next, state, actions) },
              course.some(isFinished) ? 'Continue' : 'Begin',
            ),
    ),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
function freePlayCard(state, actions) {
  const isPlaying = state.activity?.kind === 'free' && hasLab(state);
  const start = () => begin(state, actions, '/free', { mode: startChoices.mode });
  const startAgain = () =>
    askFirst(actions, 'Start a new cluster?', 'The present one ends.', 'Start', start);
  const back = () => actions.change({ screen: 'lab' });
  return h(
    'section',
    { class: 'card' },
    h('h2', {}, 'Free play'),
    h(
      'p',
      {},
      isPlaying ? 'Your cluster is there. ' : !hasLab(state) && 'No cluster is running. ',
      'Kill brokers, cut the network, and ask why.',
      isPlaying &&
        !state.activity?.simulated &&
        ' It keeps its mode and its data. For a new one, run `ctl down --purge` in a terminal.',
    ),
    h(
      'p',
      { class: 'buttons' },
      isPlaying && h('button', { onclick: back }, 'Go to the cluster'),
      (!isPlaying || !!state.activity?.simulated) &&
        h('button', { onclick: isPlaying ? startAgain : start }, 'Start three brokers'),
    ),
  );
}

/** @type {(actions: Actions) => VNode} */
function ownCard(actions) {
  return h(
    'section',
    { class: 'card' },
    h('h2', {}, 'Your own'),
    h('p', {}, 'Write a script, or open a file or a link that you were given.'),
    h(
      'p',
      { class: 'buttons' },
      h('button', { onclick: () => actions.change({ screen: 'editor' }) }, 'Script'),
      h('button', { onclick: () => askForLink(actions) }, 'Open a link'),
    ),
  );
}

/** @type {(actions: Actions) => VNode} */
export function modeChoiceView(actions) {
  /** @type {(mode: string) => void} */
  const choose = (mode) => {
    startChoices.mode = mode;
    remember('mode', mode);
    actions.change({});
  };
  return h(
    'span',
    { class: 'modes', role: 'group', 'aria-label': 'Mode' },
    Object.entries(MODE_NAMES).map(([mode, name]) =>
      h(
        'button',
        { 'aria-pressed': String(mode === startChoices.mode), onclick: () => choose(mode) },
        name,
      ),
    ),
  );
}

export function studentView() {
  /** @type {(event: Event) => void} */
  const oninput = (event) => {
    startChoices.student = /** @type {HTMLInputElement} */ (event.target).value;
    remember('student', startChoices.student);
  };
  const attributes = { name: 'student', placeholder: 'if your teacher asks', maxlength: 200 };
  return h(
    'label',
    { title: 'It chooses your own variant of a challenge.' },
    'Student ID ',
    h('input', { ...attributes, value: startChoices.student, oninput }),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
export function courseView(state, actions) {
  const { course, room, invitation, activity } = state;
  const units = [...new Set(course.map(({ part }) => part))].map((part, index) => {
    const items = course.filter((item) => item.part === part);
    return h(
      'section',
      { class: 'unit', 'aria-label': part },
      h('header', {}, h('h3', {}, h('b', {}, index + 1), part), progressView(items)),
      h(
        'ul',
        {},
        items.map((item) => itemView(item, state, actions)),
      ),
    );
  });
  return h(
    'main',
    { key: 'course', class: 'course' },
    h(
      'div',
      { class: 'welcome' },
      h(
        'div',
        {},
        h('p', { class: 'claim' }, 'See what Kafka does when brokers fail.'),
        h(
          'p',
          { class: 'soft' },
          activity?.simulated
            ? simulatedText(state)
            : 'Each broker is a real process on this machine, and speaks the protocol of Kafka.',
        ),
      ),
      room && invitation && invitationView(invitation),
    ),
    h(
      'div',
      { class: 'cards' },
      nextCard(state, actions),
      freePlayCard(state, actions),
      ownCard(actions),
    ),
    h(
      'div',
      { class: 'settings' },
      h('span', {}, 'Mode ', modeChoiceView(actions)),
      studentView(),
      h('button', { onclick: () => showGlossary(actions) }, 'Glossary'),
    ),
    h('div', { class: 'units' }, units),
  );
}
