// A link holds a simulated run. The lab writes and reads its text, and this file only wraps that.
import { closeDialog, openDialog } from './dialog.js';
import { h } from './dom.js';
import { begin } from './page.js';

const LINK_MARK = '#run=';

/** @type {(text: string) => string} */
function toBase64Url(text) {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return btoa(bytes.join('')).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** It gives what can be read of a link that is cut short, so that the lab can say so.
 * @type {(link: string) => string} */
function textOfLink(link) {
  const letters = /^[\w-]*/.exec(link.split(LINK_MARK).at(-1) ?? '')?.[0] ?? '';
  const whole = letters.length % 4 === 1 ? letters.slice(0, -1) : letters;
  const bytes = atob(whole.replaceAll('-', '+').replaceAll('_', '/'));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

/** @type {(state: State, actions: Actions) => void} */
export function openLinkInAddress(state, actions) {
  if (!location.hash.startsWith(LINK_MARK) || !state.canAct) return;
  const text = textOfLink(location.hash);
  history.replaceState(null, '', location.href.split('#')[0]);
  begin(state, actions, '/link/open', { text });
}

/** @type {(actions: Actions) => void} */
export function askForLink(actions) {
  openDialog(actions, 'Open a link', (state) => {
    /** @type {(event: SubmitEvent) => void} */
    const onsubmit = (event) => {
      event.preventDefault();
      const link = new FormData(/** @type {HTMLFormElement} */ (event.target)).get('link');
      closeDialog(actions);
      begin(state, actions, '/link/open', { text: textOfLink(String(link).replace(/\s/g, '')) });
    };
    return h(
      'form',
      { onsubmit },
      h('p', {}, 'Paste a link that somebody has made with the button Link.'),
      h('input', { name: 'link', 'aria-label': 'The link', required: '', autofocus: '' }),
      h('p', { class: 'buttons' }, h('button', { class: 'main' }, 'Open')),
    );
  });
}

/** @type {(actions: Actions) => Promise<void>} */
export async function showLink(actions) {
  const { done, text } = await actions.ask('/link');
  if (!done) return;
  const link = location.href.split('#')[0] + LINK_MARK + toBase64Url(text);
  let label = 'Copy';
  const copy = async () => {
    /** @type {HTMLTextAreaElement} */ (document.getElementById('link')).select();
    try {
      await navigator.clipboard.writeText(link);
      label = 'Copied';
    } catch {
      label = 'Now press Ctrl-C';
    }
    actions.change({});
  };
  const isPublic = location.protocol === 'https:';
  openDialog(actions, 'A link to this moment', ({ challenge }) => [
    h(
      'p',
      {},
      'Whoever opens it gets this very run, and can go back or go on from here. ',
      challenge && 'It ends before your answer, and before a check that ends the challenge. ',
      !isPublic && 'On another computer, paste it under “Open a link” on the first screen.',
    ),
    h('textarea', { id: 'link', 'aria-label': 'The link', readonly: '', rows: 4, value: link }),
    h('p', { class: 'buttons' }, h('button', { class: 'main', onclick: copy }, label)),
  ]);
}
