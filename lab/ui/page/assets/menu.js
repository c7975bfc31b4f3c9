// The menu of a broker, a link or a partition. Each choice is a line for ctl.
import { h } from './dom.js';

/** @type {{ title: string, choices: Choice[] } | null} */
let openedMenu = null;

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
}
