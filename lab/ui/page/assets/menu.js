// The menu of a broker, a link or a partition, in which each choice is a line for ctl. And how the
// picture takes clicks and keys.
import { h } from './dom.js';
import { focusLesson } from './keys.js';

/** @type {{ title: string, choices: Choice[] } | null} */
let openedMenu = null;
let hasChosen = false;

/** A menu opens under the pointer, and takes the focus. So the second click of a double click, or
 * a key that is held, would choose from it. @type {(event: MouseEvent | KeyboardEvent) => void} */
function ignoreRepeats(event) {
  const isRepeat =
    event instanceof KeyboardEvent
      ? event.repeat && ['Enter', ' '].includes(event.key)
      : event.detail > 1;
  const { target } = event;
  if (!isRepeat || !(target instanceof Element)) return;
  if (!target.closest('.picture') || target.closest('.repeats')) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener('click', ignoreRepeats, true);
addEventListener('keydown', ignoreRepeats, true);
// The second press must not take the focus out of the menu either.
addEventListener('mousedown', (event) => openedMenu && ignoreRepeats(event), true);

/** Tab stops once in such a group, and the arrow keys move between its items.
 * @type {() => Attributes} */
export function rovingGroup() {
  return { onkeydown: rove };
}

/** `order` is the item's place, if the style moves it. @type {(isFirst: boolean, order?: number) => Attributes} */
export function rovingItem(isFirst, order = 0) {
  return { tabindex: isFirst ? 0 : -1, 'data-order': order };
}

/** @type {(event: KeyboardEvent) => void} */
function rove(event) {
  const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!by || !(event.currentTarget instanceof Element)) return;
  const items = /** @type {HTMLElement[]} */ ([
    ...event.currentTarget.querySelectorAll('[data-order]'),
  ]).sort((a, b) => Number(a.dataset.order) - Number(b.dataset.order));
  const present = items.findIndex((item) => item === event.target);
  items.at((present + by) % items.length)?.focus();
  event.preventDefault();
  event.stopPropagation();
}

/** @type {(actions: PictureActions, title: string, choices: Choice[]) => void} */
export function openMenu(actions, title, choices) {
  openedMenu = { title, choices };
  actions.change({});
}

/** @type {(state: PictureState, actions: PictureActions) => VNode} */
export function menuView({ canAct }, actions) {
  if (!canAct) openedMenu = null;
  const close = () => {
    openedMenu = null;
    actions.change({});
  };
  /** @type {(line: string) => void} */
  const choose = (line) => {
    close();
    actions.run(line);
    hasChosen = true;
  };
  return h(
    'dialog',
    {
      id: 'menu',
      'aria-label': openedMenu?.title ?? '',
      onclose: close,
      onclick: (/** @type {Event} */ event) => event.target === event.currentTarget && close(),
    },
    openedMenu &&
      h(
        'div',
        {},
        h('h2', {}, openedMenu.title),
        openedMenu.choices.map(({ label, line }) =>
          h('button', { onclick: () => choose(line) }, label, h('code', {}, `ctl ${line}`)),
        ),
      ),
  );
}

/** @type {(state: PictureState) => void} */
export function menuDrawn({ scene }) {
  if (!scene) openedMenu = null;
  const dialog = /** @type {HTMLDialogElement | null} */ (document.getElementById('menu'));
  if (openedMenu && !dialog?.open) dialog?.showModal();
  if (!openedMenu && dialog?.open) dialog.close();
  // In a lesson, Enter then goes on with the lesson.
  if (hasChosen) focusLesson();
  hasChosen = false;
}
