// The page at /vote, on which a student answers. It knows nothing of the cluster.
import { h, patch } from './dom.js';

const PHONE_POLL_MS = 1000;
const PHONE_TIMEOUT_MS = 10000;

const phone = {
  /** @type {VoterState} */
  state: { lesson: null, polls: [] },
  connected: true,
  refusal: { poll: '', text: '' },
  votesSent: 0,
  voter: '',
};

/** All tabs of a browser are one voter, also after a reload. @type {() => string} */
function voterOfBrowser() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const drawn = bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('');
  try {
    if (!localStorage.getItem('voter')) localStorage.setItem('voter', drawn);
    return localStorage.getItem('voter') ?? drawn;
  } catch {
    return drawn; // The browser allows no storage.
  }
}

/** @type {(poll: string, answer: string) => Promise<void>} */
async function sendVote(poll, answer) {
  phone.refusal = { poll, text: '' };
  try {
    const query = new URLSearchParams({ voter: phone.voter, poll, answer });
    const response = await phoneFetch(`/vote?${query}`, 'POST');
    if (response.ok) phone.state = await response.json();
    else phone.refusal = { poll, text: await response.text() };
  } catch {
    phone.refusal = { poll, text: 'Your answer did not arrive. Please try again.' };
  }
  phone.votesSent += 1;
  drawPhone();
}

/** Older phones lack AbortSignal.timeout. @type {(path: string, method: string) => Promise<Response>} */
function phoneFetch(path, method) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), PHONE_TIMEOUT_MS);
  return fetch(path, { method, signal: controller.signal });
}

/** @type {(poll: VoterPoll) => Child} */
function answerControls({ id, options, hint }) {
  if (options.length > 0) {
    return options.map(({ value, label }) =>
      h('button', { onclick: () => sendVote(id, value) }, label),
    );
  }
  /** @type {(event: SubmitEvent) => void} */
  const submit = (event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
    void sendVote(id, String(form.get('answer')));
  };
  return h(
    'form',
    { onsubmit: submit },
    h('label', { for: 'answer' }, `Give ${hint}.`),
    h('input', { id: 'answer', name: 'answer', required: '', maxlength: 60, autocomplete: 'off' }),
    h('button', { class: 'main' }, 'Send'),
  );
}

/** @type {(poll: VoterPoll) => Child} */
function voteResultView({ stage, vote, truth, right }) {
  const mine = vote === null ? 'You did not answer.' : ['You said: ', h('b', {}, vote)];
  if (right) return h('p', { class: 'verdict right' }, '✓ Right: ', h('b', {}, vote));
  return [
    h('p', { class: `verdict ${right === false ? 'wrong' : ''}` }, right === false && '✗ ', mine),
    truth !== null && h('p', {}, 'The answer is: ', h('b', {}, truth)),
    stage !== 'marked' && h('p', { class: 'aside' }, 'Watch the screen for the answer.'),
  ];
}

/** @type {(poll: VoterPoll, index: number) => VNode} */
function voterPollView(poll, index) {
  const mayAnswer = poll.stage === 'open' && poll.vote === null;
  return h(
    'article',
    { 'aria-label': `Question ${index + 1}` },
    h('p', { class: 'aside' }, `Question ${index + 1}`),
    h('h2', {}, poll.question),
    mayAnswer ? answerControls(poll) : voteResultView(poll),
    mayAnswer &&
      h('p', { class: 'bad', role: 'alert' }, phone.refusal.poll === poll.id && phone.refusal.text),
  );
}

function drawPhone() {
  const { lesson, polls } = phone.state;
  const marked = polls.filter(({ right }) => right !== null);
  const score = `Your score: ${marked.filter(({ right }) => right).length} of ${marked.length} right`;
  const view = h(
    'div',
    { class: 'phone' },
    h('h1', {}, lesson || 'Brokerlab'),
    !phone.connected && h('p', { class: 'bad', role: 'status' }, 'No connection. Trying again…'),
    marked.length > 0 && h('p', { class: 'score' }, score),
    polls.length === 0 && h('p', {}, 'Keep this page open. Each question will appear here.'),
    polls.length === 0 && h('p', { class: 'aside' }, 'You need no name. Your first answer counts.'),
    // The style puts the newest first. Here it is last, so that it gets an empty input of its own.
    h('div', { class: 'polls', 'aria-live': 'polite' }, polls.map(voterPollView)),
  );
  patch(/** @type {Element} */ (document.getElementById('page')), [view]);
}

export async function followRoom() {
  phone.voter = voterOfBrowser();
  for (;;) {
    const votesSent = phone.votesSent;
    try {
      const state = await (await phoneFetch(`/vote/state?voter=${phone.voter}`, 'GET')).json();
      // The reply to a vote that was sent meanwhile is newer than this.
      if (votesSent === phone.votesSent) phone.state = state;
      phone.connected = true;
    } catch {
      phone.connected = false;
    }
    drawPhone();
    await new Promise((resolve) => setTimeout(resolve, PHONE_POLL_MS));
  }
}
