// The screen on which one writes or opens a script. The lab finds its mistakes.
import { modeChoiceView, startChoices, studentView } from './course.js';
import { openDialog } from './dialog.js';
import { h } from './dom.js';
import { begin } from './page.js';
import { remember, remembered } from './storage.js';

const SCRIPT_FILE_BYTES_MAX = 1 << 20; // The lab has a lower limit, and says which.
const FIRST_SCRIPT = `lesson "My own lesson"
say Each line is a command of ctl, or one of: say, ask, expect, wait, section.

section A leader dies
up
topic create orders --assignment 1:2:3
produce orders a b c
ask "Broker 1 leads. Which broker will lead after we kill it?" leader:orders-0
kill 1
expect leader:orders-0 == 2 within 3session
why orders-0
`;

const draft = {
  name: remembered('script-name') || 'script.lab',
  text: remembered('script') || FIRST_SCRIPT,
  /** @type {Mistake[]} */
  mistakes: [],
  /** The text that the mistakes are of. @type {string | null} */
  checked: null,
  isChecking: false,
};

/** @type {(actions: Actions) => Promise<void>} */
async function checkDraft(actions) {
  if (draft.isChecking || draft.checked === draft.text) return;
  draft.isChecking = true;
  const { text } = draft;
  const answer = await actions.request('/script/check', { text });
  draft.mistakes = answer.done ? answer.mistakes : [{ line: 0, text: answer.text }];
  draft.checked = text;
  draft.isChecking = false;
  actions.change({});
}

/** @type {(actions: Actions, text: string, name?: string) => void} */
function setDraft(actions, text, name = draft.name) {
  Object.assign(draft, { text, name });
  remember('script', text);
  remember('script-name', name);
  actions.change({ screen: 'editor' });
}

/** Opens the script that is being played. @type {(actions: Actions) => Promise<void>} */
export async function editPresentScript(actions) {
  const { done, text, file } = await actions.ask('/script');
  if (done) setDraft(actions, text, file);
}

/** @type {(event: Event, actions: Actions) => Promise<void>} */
async function openScriptFile(event, actions) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const file = input.files?.[0];
  if (!file) return;
  const bytes = new Uint8Array(await file.slice(0, SCRIPT_FILE_BYTES_MAX).arrayBuffer());
  const encoding = { 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0]] ?? 'utf-8';
  input.value = '';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: true });
    setDraft(actions, text.replace(/\r\n?/g, '\n'), file.name);
  } catch {
    const text = `${file.name} is not UTF-8 text. Save it as UTF-8, and open it again.`;
    openDialog(actions, 'That file cannot be opened', () => h('p', {}, text));
  }
}

/** @type {(line: number) => void} */
function selectScriptLine(line) {
  const area = /** @type {HTMLTextAreaElement} */ (document.getElementById('script'));
  const lines = draft.text.split('\n');
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area.focus({ preventScroll: true });
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  document.querySelectorAll('.numbers span')[line - 1]?.scrollIntoView({ block: 'center' });
}

/** @type {(mistake: Mistake) => VNode} */
function mistakeView({ line, text }) {
  return h(
    'li',
    {},
    line > 0 && h('button', { onclick: () => selectScriptLine(line) }, `Line ${line}`),
    h('pre', {}, text),
  );
}

/** @type {(state: State, actions: Actions) => VNode} */
export function editorView(state, actions) {
  void checkDraft(actions);
  const { name, text, mistakes } = draft;
  const lines = text.split('\n');
  const { mode, student } = startChoices;
  const play = () =>
    begin(state, actions, '/script/start', {
      name,
      text,
      mode: mode === 'kraft' ? mode : '',
      student: /^\s*challenge\b/im.test(text) ? student.trim() : '',
    });
  const numbers = lines.map((_, index) =>
    h('span', { class: mistakes.some(({ line }) => line === index + 1) && 'faulty' }, index + 1),
  );
  return h(
    'main',
    { key: 'editor', class: 'editor' },
    h(
      'div',
      { class: 'settings' },
      h('h2', {}, name),
      h('button', { onclick: () => document.getElementById('file')?.click() }, 'Open a file'),
      h('input', {
        id: 'file',
        type: 'file',
        hidden: '',
        onchange: (/** @type {Event} */ event) => openScriptFile(event, actions),
      }),
      h('button', { onclick: () => actions.download(name, text) }, 'Save a copy'),
      h('span', {}, 'Mode ', modeChoiceView(actions)),
      studentView(),
      h('button', { class: 'main', onclick: play, disabled: mistakes.length > 0 }, 'Play it'),
    ),
    h(
      'div',
      { class: 'sheet' },
      h('div', { class: 'numbers', 'aria-hidden': 'true' }, numbers),
      h('textarea', {
        id: 'script',
        'aria-label': 'Your script',
        rows: lines.length + 1,
        wrap: 'off',
        spellcheck: 'false',
        autocapitalize: 'off',
        value: text,
        oninput: (/** @type {Event} */ event) =>
          setDraft(actions, /** @type {HTMLTextAreaElement} */ (event.target).value),
      }),
    ),
    h(
      'ul',
      { class: 'mistakes', 'aria-label': 'Mistakes', 'aria-live': 'polite' },
      mistakes.length > 0
        ? mistakes.map(mistakeView)
        : h('li', { class: 'good' }, draft.checked === null ? '…' : '✓ No mistake was found.'),
    ),
  );
}
