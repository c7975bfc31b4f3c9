// The page's own dialog. The picture's menu is another.
import { h } from './dom.js';

/** @type {{ title: string, view: (state: State) => Child } | null} */
let openedDialog = null;

/** @type {(actions: Actions, title: string, view: (state: State) => Child) => void} */
export function openDialog(actions, title, view) {
  openedDialog = { title, view };
  actions.change({});
}

/** @type {(actions: Actions) => void} */
export function closeDialog(actions) {
  openedDialog = null;
  dialogDrawn();
  actions.change({});
}

/** A button that closes the dialog, and then acts.
 * @type {(actions: Actions, attributes: Attributes, act: () => void, ...label: Child[]) => VNode} */
export function dialogButton(actions, attributes, act, ...label) {
  const onclick = () => {
    closeDialog(actions);
    act();
  };
  return h('button', { ...attributes, type: 'button', onclick }, label);
}

/** Asks before something that cannot be undone.
 * @type {(actions: Actions, title: string, text: string, label: string, act: () => void) => void} */
export function askFirst(actions, title, text, label, act) {
  openDialog(actions, title, () => [
    h('p', {}, text),
    h(
      'p',
      { class: 'buttons' },
      dialogButton(actions, {}, () => {}, 'Cancel'),
      dialogButton(actions, { class: 'main' }, act, label),
    ),
  ]);
}

/** @type {(state: State, actions: Actions) => VNode} */
export function dialogView(state, actions) {
  const close = () => closeDialog(actions);
  return h(
    'dialog',
    {
      id: 'dialog',
      'aria-label': openedDialog?.title ?? '',
      oncancel: close,
      onclick: (/** @type {Event} */ event) => event.target === event.currentTarget && close(),
    },
    openedDialog &&
      h(
        'div',
        { key: openedDialog.title },
        h(
          'header',
          {},
          h('h2', {}, openedDialog.title),
          h('button', { 'aria-label': 'Close', onclick: close }, '✕'),
        ),
        openedDialog.view(state),
      ),
  );
}

export function dialogDrawn() {
  const dialog = /** @type {HTMLDialogElement | null} */ (document.getElementById('dialog'));
  if (openedDialog && !dialog?.open) dialog?.showModal();
  if (openedDialog || !dialog?.open) return;
  dialog.close();
  document.getElementById('next')?.focus();
}
