// Keeps the state, from the lab or from the replay that the document holds, and draws it.
import { dialogDrawn } from './dialog.js';
import { patch } from './dom.js';
import { learnGlossary } from './glossary.js';
import { watchKeys } from './keys.js';
import { lessonDrawn } from './lesson.js';
import { openLinkInAddress } from './link.js';
import { applyTheme, isUnderWay, pageView } from './page.js';
import { followRoom } from './phone.js';
import { pictureDrawn } from './picture.js';
import { isReplay, startReplay } from './replay.js';
import { forgetChosenEvent } from './timeline.js';
import { chooseTransport } from './transport.js';

const KEPT_MAX = 1500; // The most events, and the most samples, that are kept.

/** @type {State} */
const pageState = {
  scene: null,
  events: [],
  samples: [],
  connected: true,
  canAct: false,
  heldBack: [],
  countsRecords: false,
  activity: null,
  lesson: null,
  challenge: null,
  verdict: null,
  time: null,
  moves: null,
  report: null,
  room: null,
  invitation: null,
  course: [],
  screen: 'lab',
  isReady: false,
  isLocal: false,
  trouble: '',
};

/** @type {Transport | undefined} */
let pageTransport;
let drawingDue = false;
let runShown = '';

function draw() {
  drawingDue = false;
  patch(/** @type {Element} */ (document.getElementById('page')), [
    pageView(pageState, pageActions),
  ]);
  pictureDrawn(pageState);
  dialogDrawn();
  lessonDrawn(pageState);
}

/** @type {Actions} */
const pageActions = {
  change(part) {
    Object.assign(pageState, part);
    if (!drawingDue) requestAnimationFrame(draw);
    drawingDue = true;
  },
  async request(path, values) {
    return pageTransport?.request(path, values);
  },
  async ask(path, values) {
    const answer = await pageActions.request(path, values);
    if (!answer.done) pageActions.change({ report: { line: '', ...answer } });
    return answer;
  },
  // The report comes with the news, at the moment when the picture shows the command's end.
  async run(line) {
    const { report } = pageState;
    const answer = await pageActions.request('/command', { line, at: 'shown' });
    if (!answer.done && pageState.report === report && !pageState.activity?.simulated)
      pageActions.change({ report: { line, ...answer } });
  },
  async save(path) {
    const { done, text, file } = await pageActions.ask(path);
    if (!done) return;
    pageActions.download(file, text);
    const isAnswer = path === '/answer';
    const grade = pageState.activity?.simulated ? 'ctl grade --sim' : 'ctl grade';
    const use = isAnswer ? `Hand it in: \`${grade}\` plays it.` : 'It opens in any browser.';
    pageActions.change({ report: { line: '', done, text: `Saved ${file}. ${use}` } });
  },
  download(name, text) {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
    link.download = name;
    link.click();
  },
  async showCourse() {
    pageActions.change({ screen: 'course' });
    await loadCourse();
  },
};

async function loadCourse() {
  const course = await pageActions.request('/lessons');
  if (Array.isArray(course)) pageActions.change({ course });
}

/** Asks for what the news does not carry. It is asked again after a lost connection. */
async function greetLab() {
  const [hello, glossary] = await Promise.all([
    pageActions.request('/hello'),
    pageActions.request('/glossary'),
    loadCourse(),
  ]);
  if (Array.isArray(glossary)) learnGlossary(glossary);
  pageActions.change({ canAct: hello.done, isReady: true });
  openLinkInAddress(pageState, pageActions);
}

/** @type {(news: News) => void} */
function takeNews({ run, events, samples, ...parts }) {
  if (runShown === '' || !pageState.connected) void greetLab();
  const kept = run === runShown ? pageState : { events: [], samples: [] };
  if (run !== runShown) forgetChosenEvent();
  runShown = run;
  const { scene, lesson, room } = parts;
  const time = parts.time === undefined ? pageState.time : parts.time;
  const heldBack = lesson?.held_back ?? [];
  const hadLesson = pageState.lesson !== null;
  pageActions.change({
    ...parts,
    scene: scene && time?.paused ? { ...scene, frozen: true } : scene,
    events: [...kept.events, ...events].slice(-KEPT_MAX),
    samples: [...kept.samples, ...samples].slice(-KEPT_MAX),
    heldBack,
    connected: true,
    trouble: '',
  });
  pageActions.change({ countsRecords: !!(pageState.lesson ?? pageState.challenge) });
  if (hadLesson && !lesson) void loadCourse();
  if (room && room.url !== pageState.invitation?.url) {
    void pageActions
      .request('/room')
      .then((invitation) => invitation.url && pageActions.change({ invitation }));
  }
}

export function main() {
  applyTheme();
  if (location.pathname === '/vote') return void followRoom();
  watchKeys(pageState, pageActions);
  if (isReplay()) return startReplay(pageActions);
  pageTransport = chooseTransport();
  pageActions.change({ isLocal: pageTransport.isLocal });
  pageTransport.follow(takeNews, (trouble) => pageActions.change({ connected: false, trouble }));
  addEventListener('hashchange', () => {
    if (location.hash.startsWith('#run=')) openLinkInAddress(pageState, pageActions);
    else if (location.hash && !pageState.isLocal) location.reload(); // It is a new token.
  });
  addEventListener('beforeunload', (event) => {
    if (pageState.isLocal && isUnderWay(pageState)) event.preventDefault();
  });
}
