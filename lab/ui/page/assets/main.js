// Keeps the state, from the server or from the replay that the document holds, and draws it.
import { patch } from './dom.js';
import { pageView } from './page.js';
import { followRoom } from './phone.js';
import { pictureDrawn } from './picture.js';
import { isReplay, startReplay } from './replay.js';

const KEPT_MAX = 1500; // The most events, and the most samples, that are kept.
const RETRY_MS = 500;

/** @type {State} */
const pageState = {
  scene: null,
  events: [],
  samples: [],
  lesson: null,
  lessons: [],
  room: null,
  invitation: null,
  showsInvitation: false,
  connected: true,
  canAct: false,
  holdsBack: false,
  report: null,
};

let drawingDue = false;
let promptFocused = -1;

function draw() {
  drawingDue = false;
  patch(/** @type {Element} */ (document.getElementById('page')), [
    pageView(pageState, pageActions),
  ]);
  pictureDrawn(pageState);
  const dialog = /** @type {HTMLDialogElement | null} */ (document.getElementById('invitation'));
  const wantsDialog = pageState.showsInvitation;
  if (wantsDialog && !dialog?.open) dialog?.showModal();
  if (!wantsDialog && dialog?.open) dialog.close();
  // Each new prompt takes the focus, so that Enter walks through a lesson.
  const prompt = pageState.lesson?.waiting_for ? pageState.lesson.prompt : promptFocused;
  if (prompt !== promptFocused)
    /** @type {HTMLElement | null} */ (document.querySelector('aside input, #next'))?.focus();
  promptFocused = pageState.lesson ? prompt : -1;
}

/** The token is in the address's fragment, which no request or referrer carries. It is moved from
 * there, so that a projector does not show it. @type {() => string} */
function tokenOfTab() {
  if (location.hash) {
    sessionStorage.setItem('token', location.hash.slice(1));
    history.replaceState(null, '', '/');
  }
  return sessionStorage.getItem('token') ?? '';
}

/** @type {(path: string, values: Record<string, string>) => Promise<{done: boolean, text: string}>} */
async function post(path, values) {
  try {
    const headers = { 'X-Brokerlab-Token': tokenOfTab() };
    const response = await fetch(`${path}?${new URLSearchParams(values)}`, {
      method: 'POST',
      headers,
    });
    const isJson = response.headers.get('Content-Type') === 'application/json';
    return isJson ? await response.json() : { done: response.ok, text: await response.text() };
  } catch {
    return { done: false, text: '`ctl web` does not answer. Is it still running?' };
  }
}

/** @type {Actions} */
const pageActions = {
  change(part) {
    Object.assign(pageState, part);
    if (!drawingDue) requestAnimationFrame(draw);
    drawingDue = true;
  },
  async run(line) {
    const report = { line, text: '…', done: true };
    pageActions.change({ report });
    Object.assign(report, await post('/command', { line }));
    pageActions.change({});
  },
  async lesson(action, values = {}) {
    const result = await post(`/lesson/${action}`, values);
    pageActions.change({ report: result.done ? null : { line: 'run', ...result } });
  },
  async showTally(poll) {
    const result = await post('/room/tally', { poll });
    if (!result.done) pageActions.change({ report: { line: 'web', ...result } });
  },
  async saveVotes() {
    const result = await post('/room/csv', {});
    if (!result.done) return pageActions.change({ report: { line: 'web', ...result } });
    const link = document.createElement('a');
    // Reading the reply as text has removed its byte order mark.
    link.href = URL.createObjectURL(new Blob(['\ufeff', result.text], { type: 'text/csv' }));
    link.download = 'votes.csv';
    link.click();
  },
};

async function follow() {
  let seen = { run: '', after: '0' };
  for (;;) {
    try {
      const signal = AbortSignal.timeout(5000);
      const news = await (await fetch(`/state?${new URLSearchParams(seen)}`, { signal })).json();
      const kept = news.run === seen.run ? pageState : { events: [], samples: [] };
      seen = { run: news.run, after: String(news.version) };
      pageActions.change({
        scene: news.scene,
        lesson: news.lesson,
        room: news.room,
        events: [...kept.events, ...news.events].slice(-KEPT_MAX),
        samples: [...kept.samples, ...news.samples].slice(-KEPT_MAX),
        connected: true,
        canAct: tokenOfTab() !== '',
      });
      if (pageState.lessons.length === 0)
        pageActions.change({ lessons: await (await fetch('/lessons')).json() });
      if (news.room && news.room.url !== pageState.invitation?.url)
        pageActions.change({ invitation: await (await fetch('/room')).json() });
    } catch {
      pageActions.change({ connected: false });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function main() {
  if (isReplay()) startReplay(pageActions);
  else if (location.pathname === '/vote') void followRoom();
  else void follow();
}
