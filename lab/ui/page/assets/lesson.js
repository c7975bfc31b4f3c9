// A lesson's present section, and the buttons with which the teacher continues.
import { h } from './dom.js';
import { openPollView, roomScoreView, tallyView } from './room.js';

/** @type {(cue: Lesson['cues'][number]) => Child} */
function cueView({ kind, text, detail, choices }) {
  if (choices.length > 0) {
    const items = choices.map((choice) => h('li', {}, choice));
    return h('div', { class: 'question' }, text, h('ol', { type: 'a' }, items));
  }
  if (kind === 'section') return h('h3', {}, text);
  if (kind === 'command') return h('pre', { class: kind }, `$ ctl ${text}`);
  if (kind === 'outcome')
    return h('details', { class: kind }, h('summary', {}, text), h('pre', {}, `$ ctl ${detail}`));
  if (kind === 'kafka') return h('pre', {}, h('b', {}, `ctl ${text}`), `\n${detail}`);
  if (/\S {2,}\S/.test(text)) return h('pre', { class: 'table' }, text);
  if (kind === 'result' || kind === 'refusal' || text.startsWith(' '))
    return h('pre', { class: kind }, text);
  if (kind === 'answer' || kind === 'right' || kind === 'wrong') {
    return h('p', { class: 'question' }, detail, h('br', {}), h('b', {}, text));
  }
  return h('p', { class: kind }, text);
}

/** A tally stands below its question, and moves to the answer when that comes.
 * @type {(lesson: Lesson, polls: Poll[]) => Child} */
function storyView({ cues, waiting_for: waiting }, polls) {
  return cues.map((cue, index) => {
    const poll = polls.find(({ line, stage }) =>
      stage === 'closed' ? cue.kind === 'question' && cue.line === line : cue.asked_at === line,
    );
    const isAsked = waiting === 'prediction' && index === cues.length - 1;
    return h('div', { class: isAsked && 'asked' }, cueView(cue), !!poll && tallyView(poll));
  });
}

/** `poll` is that of the question which the lesson waits at, if there is a room.
 * @type {(lesson: Lesson, poll: Poll | undefined, actions: Actions) => Child} */
function lessonControls({ waiting_for: waiting, prompt, cues, activity }, poll, actions) {
  const isVoting = poll?.stage === 'open';
  /** @type {(answer: string) => void} */
  const reply = (answer) => actions.lesson('reply', { prompt: String(prompt), answer });
  /** @type {(event: SubmitEvent) => void} */
  const submit = (event) => {
    event.preventDefault();
    if (waiting === '' || !(event.target instanceof HTMLFormElement)) return;
    if (waiting === 'close') actions.lesson('close');
    else if (isVoting) actions.showTally(poll.id);
    else reply(String(new FormData(event.target).get('prediction') ?? ''));
    event.target.reset();
  };
  const last = cues.at(-1);
  const labels = {
    '': 'Running…',
    go: last?.kind === 'command' ? 'Run it' : 'Next',
    prediction: isVoting ? 'Show the tally' : 'Next',
    choice: 'Go on',
    close: 'Finish',
  };
  return h(
    'form',
    { onsubmit: submit },
    waiting === 'prediction' &&
      !isVoting &&
      !poll?.votes &&
      h('input', {
        name: 'prediction',
        'aria-label': 'Your prediction',
        placeholder: last?.detail ?? '',
        autocomplete: 'off',
      }),
    waiting === 'choice' &&
      h('button', { type: 'button', onclick: () => reply('retry') }, 'Try again'),
    h('span', { class: 'activity' }, activity),
    h(
      'button',
      {
        id: 'next',
        'data-prompt': `${waiting} ${prompt}${isVoting ? ' voting' : ''}`,
        class: 'main',
        'aria-disabled': waiting === '',
      },
      labels[waiting],
    ),
  );
}

/** @type {(lesson: Lesson, state: State, actions: Actions) => VNode} */
export function lessonView(lesson, { canAct, room, invitation }, actions) {
  const polls = room?.polls ?? [];
  const poll = lesson.waiting_for === 'prediction' ? polls.at(-1) : undefined;
  return h(
    'aside',
    { 'aria-label': 'Lesson' },
    h(
      'header',
      {},
      h('h2', {}, lesson.title),
      canAct &&
        h(
          'button',
          { 'aria-label': 'Close the lesson', onclick: () => actions.lesson('close') },
          '✕',
        ),
    ),
    // Its column is reversed, which keeps the newest cue in sight.
    h(
      'div',
      { class: 'story', tabindex: 0 },
      h(
        'div',
        { 'aria-live': 'polite' },
        storyView(lesson, polls),
        lesson.waiting_for === 'close' && roomScoreView(polls),
      ),
    ),
    poll?.stage === 'open' && invitation && openPollView(poll, invitation),
    canAct && lessonControls(lesson, poll, actions),
  );
}
