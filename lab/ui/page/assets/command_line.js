// The command line, with its completion, and what the last command printed.
import { h } from './dom.js';

const OFFERED_WORDS_MAX = 40;

const typing = {
  /** @type {string[]} */
  history: [],
  stepsBack: 0,
  /** What the last word of the line could become. @type {string[]} */
  words: [],
};

function commandField() {
  return /** @type {HTMLInputElement} */ (document.getElementById('command'));
}

/** @type {(actions: Actions) => Promise<string[]>} */
async function offerWords(actions) {
  const line = commandField().value;
  const { words = [] } = line.trim() ? await actions.request('/complete', { line }) : {};
  if (commandField()?.value !== line) return [];
  typing.words = words;
  actions.change({});
  return words;
}

/** @type {(word: string, isWhole: boolean, actions: Actions) => void} */
function replaceLastWord(word, isWhole, actions) {
  const field = commandField();
  const blank = isWhole && !word.endsWith(':') ? ' ' : '';
  field.value = field.value.replace(/\S*$/, () => word + blank);
  field.focus();
  void offerWords(actions);
}

/** @type {(actions: Actions) => Promise<void>} */
async function completeLastWord(actions) {
  const words = await offerWords(actions);
  if (words.length === 0) return;
  let common = words[0];
  while (!words.every((word) => word.startsWith(common))) common = common.slice(0, -1);
  if (common) replaceLastWord(common, words.length === 1, actions);
}

/** @type {(event: KeyboardEvent, actions: Actions) => void} */
function takeCommandKey(event, actions) {
  const field = commandField();
  // In an empty field Tab goes on to the next control, so the keyboard is never trapped.
  if (event.key === 'Tab' && !event.shiftKey && field.value.trim()) {
    void completeLastWord(actions);
  } else if (event.key === 'ArrowUp' || event.key === 'ArrowDown') {
    const steps = typing.stepsBack + (event.key === 'ArrowUp' ? 1 : -1);
    typing.stepsBack = Math.min(Math.max(steps, 0), typing.history.length);
    field.value = typing.history[typing.history.length - typing.stepsBack] ?? '';
  } else if (event.key === 'Escape' && field.value) {
    field.value = '';
    void offerWords(actions);
  } else {
    return;
  }
  event.preventDefault();
}

/** @type {(actions: Actions) => VNode} */
export function commandLineView(actions) {
  /** @type {(event: SubmitEvent) => void} */
  const onsubmit = (event) => {
    event.preventDefault();
    const line = commandField().value.trim();
    if (!line) return;
    if (line !== typing.history.at(-1)) typing.history.push(line);
    Object.assign(typing, { stepsBack: 0, words: [] });
    commandField().value = '';
    actions.run(line);
  };
  /** @type {(word: string) => VNode} */
  const offer = (word) =>
    h(
      'button',
      {
        type: 'button',
        tabindex: -1,
        onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
        onclick: () => replaceLastWord(word, true, actions),
      },
      word,
    );
  return h(
    'form',
    { class: 'command-line', onsubmit },
    h('label', { for: 'command' }, '$ ctl'),
    h('input', {
      id: 'command',
      'aria-label': 'Command',
      placeholder: 'status, kill 2, help…  Tab completes',
      autocomplete: 'off',
      autocapitalize: 'off',
      spellcheck: 'false',
      oninput: () => offerWords(actions),
      onkeydown: (/** @type {KeyboardEvent} */ event) => takeCommandKey(event, actions),
    }),
    typing.words.length > 0 &&
      h('div', { class: 'offers' }, typing.words.slice(0, OFFERED_WORDS_MAX).map(offer)),
  );
}

/** The challenge's panel shows the results of these. @type {(report: LabReport, state: State) => boolean} */
function isShownInPanel({ line, done, running }, { verdict }) {
  if (running) return false;
  return line === 'course check' ? verdict !== null : done && /^course (hint|answer)/.test(line);
}

/** @type {(state: State, actions: Actions) => VNode} */
export function reportView(state, actions) {
  const report = state.report && !isShownInPanel(state.report, state) ? state.report : null;
  const isLong = !!report && report.text.includes('\n');
  const close = () => actions.change({ report: null });
  return h(
    'div',
    { class: `report ${isLong ? 'long' : ''}`, role: 'log' },
    report && [
      report.line !== '' && h('code', {}, `$ ctl ${report.line}`),
      h(
        'pre',
        { key: report.line, class: report.done ? '' : 'bad', tabindex: isLong && 0 },
        report.running ? 'Running…' : report.text,
      ),
      isLong && h('button', { onclick: close, title: 'Escape' }, 'Close'),
    ],
  );
}
