// Plays the recording that the document holds, if it holds one.
import { h } from './dom.js';
import { forgetChosenEvent } from './timeline.js';

const REPLAY_EVENTS_SHOWN = 1500;

/** @type {ReplayData | null} */
const replayData = JSON.parse(document.getElementById('replay')?.textContent ?? 'null');
const replayer = { frame: 0, playing: false, timer: 0 };

export function isReplay() {
  return replayData !== null;
}

/** @type {(frame: number, actions: PictureActions) => void} */
function seekFrame(frame, actions) {
  if (!replayData) return;
  const { scene, events } = replayData.frames[frame];
  forgetChosenEvent();
  replayer.frame = frame;
  replayer.playing &&= frame < replayData.frames.length - 1;
  actions.change({
    scene,
    events: replayData.events.slice(Math.max(events - REPLAY_EVENTS_SHOWN, 0), events),
    samples: replayData.samples,
  });
  clearTimeout(replayer.timer);
  if (!replayer.playing) return;
  // Long waits are shortened, and a step that took no time is shown for a moment.
  const gap = replayData.frames[frame + 1].scene.time_ms - scene.time_ms;
  const wait = Math.min(Math.max(gap, 80), 1000);
  replayer.timer = setTimeout(() => seekFrame(frame + 1, actions), wait);
}

/** @type {(actions: PictureActions) => void} */
export function startReplay(actions) {
  seekFrame((replayData?.frames.length ?? 0) - 1, actions);
}

/** @type {(actions: PictureActions) => Child} */
export function replayControls(actions) {
  const last = (replayData?.frames.length ?? 0) - 1;
  const playOrPause = () => {
    replayer.playing = !replayer.playing;
    seekFrame(replayer.playing && replayer.frame === last ? 0 : replayer.frame, actions);
  };
  return [
    h('button', { onclick: playOrPause }, replayer.playing ? 'Pause' : 'Play'),
    h('input', {
      type: 'range',
      'aria-label': 'Moment',
      max: last,
      value: replayer.frame,
      oninput: (/** @type {Event} */ event) =>
        seekFrame(Number(/** @type {HTMLInputElement} */ (event.target).value), actions),
    }),
  ];
}
