// A lesson's present section, and the buttons with which the teacher continues.
import { dialogButton, openDialog } from './dialog.js';
import { h } from './dom.js';
import { editPresentScript } from './editor.js';
import { withTerms } from './glossary.js';
import { focusLesson } from './keys.js';
import { leaveActivity, panelHeader } from './page.js';
import { openPollView, roomScoreView, tallyView } from './room.js';

/** What the panel showed when it was last scrolled and focused. */
const lessonSeen = { story: '', prompt: '', heading: '', cuesRead: 0 };

/** The longest line of a cue. A command's results share theirs, so that their columns line up.
 * @type {(cues: Cue[], cue: Cue) => number} */
function columnsOf(cues, cue) {
  const together = cues.filter(({ kind, line }) => kind === cue.kind && line === cue.line);
  return Math.max(...together.flatMap(({ text }) => text.split('\n').map(({ length }) => length)));
}

/** @type {(cue: Cue, cues: Cue[], prose: (text: string) => Child) => Child} */
function cueView(cue, cues, prose) {
  const { kind, text, detail, choices } = cue;
  if (choices.length > 0) {
    const items = choices.map((choice) => h('li', {}, choice));
    return h('div', { class: 'question' }, text, h('ol', { type: 'a' }, items));
  }
  if (kind === 'section') return h('h3', {}, text);
  if (kind === 'command') return h('pre', { class: kind }, `$ ctl ${text}`);
  if (kind === 'outcome')
    return h('details', { class: kind }, h('summary', {}, text), h('pre', {}, `$ ctl ${detail}`));
  if (kind === 'kafka') return h('pre', {}, h('b', {}, `ctl ${text}`), `\n${detail}`);
  if (/\S {2,}\S/.test(text)) {
    // The style makes the letters as large as lets the longest line fit.
    return h('pre', { class: 'table', style: `--columns:${columnsOf(cues, cue)}` }, text);
  }
  if (kind === 'result' || kind === 'refusal' || text.startsWith(' '))
    return h('pre', { class: kind }, text);
  if (kind === 'answer' || kind === 'right' || kind === 'wrong')
    return h('p', { class: `question ${kind}` }, detail && [detail, h('br', {})], h('b', {}, text));
  return h('p', { class: kind }, kind === 'say' || kind === 'advice' ? prose(text) : text);
}

/** A tally stands below its question, and moves to the answer when that comes.
 * @type {(cues: Cue[], isAsking: boolean, polls: Poll[], actions: Actions) => Child} */
function storyView(cues, isAsking, polls, actions) {
  const linked = new Set();
  return cues.map((cue, index) => {
    const poll = polls.findLast(({ line, stage }) =>
      stage === 'closed' ? cue.kind === 'question' && cue.line === line : cue.asked_at === line,
    );
    const isAsked = isAsking && index === cues.length - 1;
    // An answer repeats its question, unless that stands just above it.
    const followsQuestion = cues
      .slice(Math.max(index - 2, 0), index)
      .some(({ kind, line }) => kind === 'question' && line === cue.asked_at);
    return h(
      'div',
      { class: isAsked && 'asked' },
      cueView(followsQuestion ? { ...cue, detail: '' } : cue, cues, (text) =>
        withTerms(text, linked, actions),
      ),
      !!poll && !(isAsked && polls.at(-1)?.stage === 'open') && tallyView(poll),
    );
  });
}

/** @type {(line: number, actions: Actions) => void} */
function goToSection(line, actions) {
  void actions.ask('/lesson/section', { line: String(line) });
}

/** @type {(lesson: Lesson, actions: Actions) => void} */
function showSections({ sections, section }, actions) {
  openDialog(actions, 'Go to the start of a section', () => [
    h('p', {}, 'The lesson is played again up to there, on a new cluster and without what-ifs.'),
    h(
      'div',
      { class: 'choices' },
      [{ name: 'The beginning', line: 0 }, ...sections].map(({ name, line }) =>
        dialogButton(
          actions,
          { 'aria-current': line === section },
          () => goToSection(line, actions),
          name,
          line === section && h('small', {}, 'you are here'),
        ),
      ),
    ),
  ]);
}

/** `poll` is that of the question which the lesson waits at, if there is a room.
 * @type {(lesson: Lesson, poll: Poll | undefined, state: State, actions: Actions) => Child} */
function lessonControls(lesson, poll, state, actions) {
  const { waiting_for: waiting, prompt, cues, activity, section } = lesson;
  const isVoting = poll?.stage === 'open';
  const isAsking = waiting === 'prediction' && !isVoting && !poll?.votes;
  /** @type {(answer: string) => Promise<void>} */
  const reply = async (answer) => {
    const { report } = state;
    const { done } = await actions.ask('/lesson/reply', { prompt: String(prompt), answer });
    if (done && state.report === report) actions.change({ report: null });
  };
  /** @type {(event: SubmitEvent) => void} */
  const onsubmit = (event) => {
    event.preventDefault();
    if (!(event.target instanceof HTMLFormElement)) return;
    if (waiting === '') void (state.time?.paused && actions.ask('/play'));
    else if (waiting === 'close') leaveActivity(state, actions);
    else if (isVoting) void actions.ask('/room/tally', { poll: poll.id });
    else void reply(String(new FormData(event.target).get('prediction') ?? ''));
  };
  /** @type {(label: string, act: () => void, look?: string) => VNode} */
  const button = (label, onclick, look = '') =>
    h('button', { type: 'button', class: look, onclick }, label);
  const last = cues.at(-1);
  const labels = {
    '': state.time?.paused ? 'Go on' : 'Running…',
    go: last?.kind === 'command' ? 'Run it' : 'Next',
    prediction: isVoting ? 'Show the tally' : 'Next',
    choice: 'Go on',
    close: 'Finish',
  };
  return h(
    'form',
    { class: 'controls', onsubmit },
    isAsking && [
      h('input', {
        key: prompt,
        name: 'prediction',
        'aria-label': 'Your prediction',
        placeholder: last?.detail ?? '',
        autocomplete: 'off',
      }),
    ],
    h(
      'span',
      { class: 'group' },
      isAsking && (last?.options ?? []).map((option) => button(option, () => reply(option))),
      (waiting === 'choice' || (lesson.strayed && waiting === 'go')) &&
        button('Repeat the section', () => goToSection(section, actions), 'lit'),
      waiting === 'choice' && button('Try again', () => reply('retry')),
      waiting === '' && activity !== '' && button('Skip', () => actions.ask('/skip')),
    ),
    !isAsking && h('span', { class: 'activity' }, activity),
    h(
      'button',
      {
        id: 'next',
        'data-prompt': `${waiting} ${prompt}${isVoting ? ' voting' : ''}`,
        class: 'main',
        'aria-disabled': waiting === '' && !state.time?.paused,
      },
      labels[waiting],
    ),
  );
}

/** @type {(lesson: Lesson, state: State, actions: Actions) => VNode} */
export function lessonView(lesson, state, actions) {
  const { canAct, room, invitation } = state;
  const polls = room?.polls ?? [];
  const isAsking = lesson.waiting_for === 'prediction';
  const poll = isAsking ? polls.at(-1) : undefined;
  return h(
    'aside',
    { key: 'lesson', 'aria-label': 'Lesson' },
    panelHeader(lesson.title, state, actions, [
      h('button', { onclick: () => showSections(lesson, actions) }, 'Sections'),
      h('button', { onclick: () => editPresentScript(actions) }, 'Edit'),
    ]),
    lesson.strayed &&
      h('p', { class: 'strayed' }, 'A step has failed, so the text may not fit this cluster.'),
    h(
      'div',
      { class: 'story', tabindex: 0 },
      h(
        'div',
        { 'aria-live': 'polite' },
        storyView(lesson.cues, isAsking, polls, actions),
        lesson.waiting_for === 'close' && roomScoreView(polls),
      ),
    ),
    poll?.stage === 'open' && invitation && openPollView(poll, invitation),
    canAct && lessonControls(lesson, poll, state, actions),
  );
}

/** @type {{ title: string, cues: { time_ms: number, cue: Cue }[] } | null} */
const recordedStory = JSON.parse(document.getElementById('story')?.textContent ?? 'null');

/** The narration of a recorded lesson, up to the moment shown.
 * @type {(state: State, actions: Actions) => Child} */
export function recordedLessonView({ scene }, actions) {
  if (!recordedStory?.cues.length || !scene) return null;
  const cues = recordedStory.cues
    .filter(({ time_ms }) => time_ms <= scene.time_ms)
    .map(({ cue }) => cue);
  return h(
    'aside',
    { 'aria-label': 'Lesson' },
    h('header', {}, h('h2', {}, recordedStory.title)),
    h('div', { class: 'story', tabindex: 0 }, h('div', {}, storyView(cues, false, [], actions))),
  );
}

/** Brings new text into sight, and gives a new prompt the focus. @type {(state: State) => void} */
export function lessonDrawn({ lesson, room }) {
  const story = /** @type {HTMLElement | null} */ (document.querySelector('.story'));
  const prompt = document.getElementById('next')?.dataset.prompt ?? '';
  const heading = lesson?.cues[0]?.text ?? '';
  if (heading !== lessonSeen.heading) Object.assign(lessonSeen, { heading, cuesRead: 0 });
  const stages = room?.polls.map(({ stage }) => stage);
  const shown = `${story?.textContent?.length} ${story?.clientHeight} ${prompt} ${stages}`;
  if (story && shown !== lessonSeen.story) {
    // If the new text is longer than the panel, its beginning is shown. A question always is.
    const first = story.firstElementChild?.children[lessonSeen.cuesRead];
    const isRead = lesson && lesson.waiting_for !== 'prediction' && first instanceof HTMLElement;
    story.scrollTop = isRead ? first.offsetTop : story.scrollHeight;
  }
  lessonSeen.story = shown;
  if (prompt === lessonSeen.prompt) return;
  lessonSeen.prompt = prompt;
  if (!lesson?.waiting_for) return;
  lessonSeen.cuesRead = lesson.cues.length;
  if (!document.activeElement?.closest('footer, dialog')) focusLesson();
}
