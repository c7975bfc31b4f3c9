// A challenge: its task, its questions, its hints and what the last check found.
import { askFirst } from './dialog.js';
import { h } from './dom.js';
import { withTerms } from './glossary.js';
import { begin, leaveActivity, panelHeader } from './page.js';

/** @type {(question: Challenge['questions'][number]) => VNode} */
function mysteryQuestionView({ key, choices, reply }) {
  if (reply !== null) return h('p', {}, h('span', {}, key), h('b', {}, reply));
  const options = ['', ...choices].map((choice) => h('option', {}, choice));
  return h(
    'label',
    {},
    h('span', {}, key),
    choices.length > 0
      ? h('select', { name: key, required: '' }, options)
      : h('input', { name: key, required: '', autocomplete: 'off' }),
  );
}

/** @type {(challenge: Challenge, state: State, actions: Actions) => Child} */
function mysteryView({ questions, hidden, open }, { canAct }, actions) {
  if (questions.length === 0) return null;
  const isDue = open && questions.some(({ reply }) => reply === null);
  /** @type {(event: SubmitEvent) => void} */
  const onsubmit = (event) => {
    event.preventDefault();
    const replies = [...new FormData(/** @type {HTMLFormElement} */ (event.target))];
    const words = replies.map(([key, value]) => `${key}=${String(value).replace(/["$]/g, '')}`);
    actions.run(`course answer ${words.map((word) => `"${word}"`).join(' ')}`);
  };
  return h(
    'form',
    { class: 'mystery', 'aria-label': 'Your answer', onsubmit },
    questions.map(mysteryQuestionView),
    isDue && canAct && h('button', {}, 'Answer'),
    isDue &&
      h('p', { class: 'soft' }, 'No view shows the fault yet. An attempt takes only one answer.'),
    hidden.length > 0 && h('p', {}, 'What the lab had done:'),
    hidden.map((line) => h('pre', { class: 'command' }, `$ ctl ${line}`)),
  );
}

/** @type {(challenge: Challenge, verdict: Verdict | null) => Child} */
function verdictView({ passed, open, breach }, verdict) {
  const misses = verdict?.checks.filter(({ outcome }) => outcome === 'failed') ?? [];
  if (passed) return h('p', { class: 'result-box right' }, h('b', {}, '✓ Passed.'));
  if (misses.length === 0 && breach === '')
    return !open && h('p', { class: 'result-box wrong' }, 'This attempt is over.');
  const isLost = !open || breach !== '' || verdict?.final;
  return h(
    'div',
    { class: 'result-box wrong' },
    h('b', {}, isLost ? '✗ Not passed.' : '✗ Not yet. The last check found:'),
    misses.length === 0 && h('p', {}, breach),
    misses.map(({ reason, seen }) => h('p', {}, reason, ' ', h('span', { class: 'soft' }, seen))),
  );
}

/** @type {(challenge: Challenge, state: State, actions: Actions) => VNode} */
function challengeControls({ open, passed, questions, hints_left }, state, actions) {
  const isAnswered = questions.every(({ reply }) => reply !== null);
  const isOurs = state.activity?.kind === 'challenge';
  const showSolution = () => actions.run('course solution');
  const note = 'If you pass afterwards, your progress says that you had help.';
  const askForSolution = () =>
    askFirst(actions, 'Show the solution?', note, 'Show it', showSolution);
  const check = () => actions.run('course check');
  return h(
    'div',
    { class: 'controls' },
    open && hints_left > 0
      ? h('button', { onclick: () => actions.run('course hint') }, 'Hint')
      : h('button', { onclick: passed ? showSolution : askForSolution }, 'Solution'),
    isOurs &&
      h('button', { onclick: () => begin(state, actions, '/lesson/restart') }, 'Begin again'),
    h('button', { disabled: !isAnswered, onclick: () => actions.save('/answer') }, 'Save answer'),
    h('span', { class: 'activity' }),
    open
      ? h('button', { class: 'main', disabled: !isAnswered, onclick: check }, 'Check')
      : isOurs &&
          h('button', { class: 'main', onclick: () => leaveActivity(state, actions) }, 'Finish'),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
export function challengeView(state, actions) {
  const { challenge, activity, verdict, canAct, report } = state;
  const header = panelHeader(challenge?.title ?? activity?.title ?? '', state, actions);
  if (!challenge) {
    const text = report && !report.done ? 'The set-up has failed.' : 'Setting up…';
    return h('aside', { key: 'set-up', 'aria-label': 'Challenge' }, header, h('p', {}, text));
  }
  const linked = new Set();
  const { brief, allowed, hints, hints_left, seed, student } = challenge;
  return h(
    'aside',
    { key: `challenge ${seed}`, 'aria-label': 'Challenge' },
    header,
    h(
      'div',
      { class: 'story', tabindex: 0 },
      h(
        'div',
        { 'aria-live': 'polite' },
        brief.map((text) => h('p', {}, withTerms(text, linked, actions))),
        h(
          'p',
          { class: 'soft small' },
          student ? `This is the variant of ${student}. ` : `This is variant ${seed}. `,
          allowed.length > 0 ? 'You may look, and run:' : 'You may only look.',
        ),
        allowed.map((line) => h('pre', { class: 'command allowed' }, line)),
        hints.map((text, index) =>
          h(
            'p',
            { class: 'hint' },
            h('b', {}, `Hint ${index + 1} of ${hints.length + hints_left}: `),
            withTerms(text, linked, actions),
          ),
        ),
        mysteryView(challenge, state, actions),
        verdictView(challenge, verdict),
      ),
    ),
    canAct && challengeControls(challenge, state, actions),
  );
}
