// The bar on which one drags a simulated run back to any moment.
import { dialogButton, openDialog } from './dialog.js';
import { h } from './dom.js';

/** While the thumb is dragged, it shows the wanted moment, and does not follow the run. */
const dragging = { wanted: 0, isHeld: false, isAsking: false };

/** Only one request is on its way at a time, and the last wish wins.
 * @type {(moment: number, actions: Actions) => Promise<void>} */
async function goToMoment(moment, actions) {
  dragging.wanted = moment;
  if (dragging.isAsking) return;
  dragging.isAsking = true;
  for (let asked = -1; asked !== dragging.wanted; ) {
    asked = dragging.wanted;
    await actions.ask('/time', { moment: String(asked) });
  }
  dragging.isAsking = false;
  actions.change({});
}

/** @type {(actions: Actions) => void} */
function showMoves(actions) {
  openDialog(actions, 'Your commands', ({ moves, time }) => [
    h('p', {}, 'Choose one to go back to just before it. Then try something else, or play on.'),
    h(
      'div',
      { class: 'choices' },
      (moves ?? []).map(({ number, line }) =>
        dialogButton(
          actions,
          { disabled: number < (time?.first_move ?? 0) },
          () => actions.ask('/time', { moves: String(number) }),
          h('code', { class: number >= (time?.moves_shown ?? 0) && 'soft' }, `ctl ${line}`),
        ),
      ),
    ),
  ]);
}

/** @type {(time: RunTime, state: State, actions: Actions) => VNode} */
export function timeBarView({ first_ms, shown_ms, last_ms, paused, waiting }, state, actions) {
  const moves = state.moves ?? [];
  const isDragged = dragging.isHeld || dragging.isAsking;
  const span = Math.max(last_ms - first_ms, 1);
  const marks = moves.map(({ moment_ms }) =>
    h('i', { style: `left:${(100 * (moment_ms - first_ms)) / span}%` }),
  );
  /** @type {(isHeld: boolean) => void} */
  const hold = (isHeld) => {
    dragging.isHeld = isHeld;
    if (isHeld) dragging.wanted = shown_ms;
  };
  /** @type {(event: KeyboardEvent) => void} */
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1000, ArrowRight: 1000 }[event.key];
    if (!step) return;
    event.preventDefault();
    const from = isDragged ? dragging.wanted : shown_ms;
    void goToMoment(Math.min(Math.max(from + step, first_ms), last_ms), actions);
  };
  return h(
    'div',
    { class: 'time-bar' },
    h('span', { class: 'soft' }, 'Go back'),
    h(
      'span',
      { class: 'track' },
      marks,
      h('input', {
        type: 'range',
        'aria-label': 'Go back in time',
        min: first_ms,
        max: last_ms,
        value: isDragged ? dragging.wanted : shown_ms,
        onpointerdown: () => hold(true),
        onpointerup: () => hold(false),
        onpointercancel: () => hold(false),
        onkeydown,
        oninput: (/** @type {Event} */ event) =>
          goToMoment(Number(/** @type {HTMLInputElement} */ (event.target).value), actions),
      }),
    ),
    paused
      ? h('button', { class: 'lit', onclick: () => actions.ask('/play') }, 'Play on')
      : h('button', { disabled: !waiting, onclick: () => actions.ask('/skip') }, 'Skip ahead'),
    h('button', { disabled: moves.length === 0, onclick: () => showMoves(actions) }, 'History'),
  );
}
