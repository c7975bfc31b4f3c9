// "Follow one record": the steps of one write, shown one after the other.
import { h, seconds } from './dom.js';

const TRAIL_STEP_MS = { moving: 1100, whole: 1900, last: 8000 };

/** `step` is the one in sight, since the time `since`. `reads` is true until the page has started
 * a consumer for a record that it wrote itself.
 * @type {{ topic: string, afterId: number, trail: Trail | null, step: number, since: number,
 *   plays: boolean, reads: boolean } | null} */
let followed = null;
let trailTimer = 0;

export function isFollowing() {
  return followed !== null;
}

export function stopFollowing() {
  followed = null;
}

/** It takes a write that is stuck, or else the topic's next write. If nobody writes, the page does,
 * or in a lesson it takes the last write.
 * @type {(topic: string, state: PictureState, scene: Scene, actions: PictureActions) => void} */
export function followRecord(topic, state, { clients, trails = [], time_ms }, actions) {
  const ofTopic = trails.filter((each) => each.topic === topic);
  const hasLoad = !!clients.find((each) => each.topic === topic)?.load;
  const isBusy = ofTopic.some(
    ({ steps: [{ from, time_ms: sent }] }) => from !== 'producer ctl' && time_ms - sent < 5000,
  );
  const isQuiet = !hasLoad && !isBusy;
  const stuck = ofTopic.findLast(({ answered, ending }) => !answered && !ending);
  const trail = stuck ?? ((isQuiet && state.countsRecords && ofTopic.at(-1)) || null);
  const writes = state.canAct && isQuiet && !state.countsRecords && !trail;
  const afterId = Math.max(0, ...trails.map(({ id }) => id));
  followed = {
    topic,
    afterId,
    trail,
    step: 0,
    since: performance.now(),
    plays: true,
    reads: writes,
  };
  if (writes) actions.run(`produce ${topic} --count 1`);
  actions.change({});
}

/** @type {(now: number) => { message: Message, progress: number } | null} */
export function trailStepNow(now) {
  // Some time after the last step, the network shows all messages again.
  if (!followed?.trail || (followed.plays && now - followed.since > TRAIL_STEP_MS.last))
    return null;
  const progress = Math.min((now - followed.since) / TRAIL_STEP_MS.moving, 1);
  return { message: followed.trail.steps[followed.step], progress };
}

/** Takes the record's new steps from the scene, and moves on when it is time.
 * @type {(scene: Scene, actions: PictureActions) => void} */
export function advanceTrail({ trails = [], time_ms }, actions) {
  if (followed?.trail && followed.trail.steps[0].time_ms > time_ms) followed = null;
  if (!followed) return;
  const { topic, afterId, trail: known } = followed;
  const now = performance.now();
  const latest = trails.find((each) =>
    known ? each.id === known.id : each.id > afterId && each.topic === topic,
  );
  if (!known) followed.since = now;
  // The lab keeps only a few trails, so the steps that came later are not known.
  const dropped = known && { ...known, ending: known.ending || 'The trail ends here.' };
  const trail = (followed.trail = latest ?? (known?.answered && known.read ? known : dropped));
  if (!trail) return;
  if (followed.reads && trail.answered && !trail.ending) {
    followed.reads = false;
    setTimeout(() => actions.run(`consume ${topic} --partition ${trail.partition}`));
  }
  clearTimeout(trailTimer);
  if (!followed.plays || followed.step + 1 >= trail.steps.length) return;
  if (now - followed.since >= TRAIL_STEP_MS.whole) {
    followed.step += 1;
    followed.since = now;
  }
  trailTimer = setTimeout(() => actions.change({}), followed.since + TRAIL_STEP_MS.whole - now);
}

/** @type {(trail: Trail, isFrozen: boolean) => string} */
function restOfTrail({ ending, answered, read }, isFrozen) {
  if (ending) return ending;
  if (!answered)
    return `The producer has had no answer yet.${isFrozen ? ' The clock is frozen: press Step or Thaw.' : ''}`;
  return read ? '' : 'No consumer has read the record yet.';
}

/** @type {(scene: Scene, actions: PictureActions) => Child} */
export function trailView({ frozen }, actions) {
  if (!followed) return null;
  const { trail, topic, step } = followed;
  if (!trail) {
    const hint = frozen ? ' The clock is frozen.' : '';
    return h('p', {}, `No new write to ${topic} has reached a broker yet.${hint}`);
  }
  /** @type {(index: number) => void} */
  const show = (index) => {
    if (followed) Object.assign(followed, { step: index, since: performance.now(), plays: false });
    actions.change({});
  };
  const rest = restOfTrail(trail, frozen);
  return h(
    'ol',
    { class: 'steps', 'aria-label': 'The steps of one record' },
    trail.steps.map(({ text, time_ms }, index) =>
      h(
        'li',
        { class: index > step && followed?.plays ? 'later' : '' },
        h(
          'button',
          {
            'aria-current': index === step && 'step',
            title: seconds(time_ms),
            onclick: () => show(index),
          },
          text,
        ),
      ),
    ),
    rest && h('li', { class: 'rest' }, rest),
  );
}
