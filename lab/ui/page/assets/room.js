// What the projector shows of a room that answers: the way in, the count, and the tally.
import { h } from './dom.js';

const QR_MARGIN = 4; // A reader needs this many light squares around the code.

/** @type {(invitation: Invitation) => VNode} */
function qrCodeView({ url, qr }) {
  const squares = qr.flatMap((row, y) =>
    [...row].map((square, x) => (square === '1' ? `M${x} ${y}h1v1h-1z` : '')),
  );
  const side = qr.length + 2 * QR_MARGIN;
  return h(
    'svg',
    {
      class: 'qr',
      role: 'img',
      'aria-label': `QR code of ${url}`,
      viewBox: `${-QR_MARGIN} ${-QR_MARGIN} ${side} ${side}`,
    },
    h('path', { d: squares.join('') }),
  );
}

/** @type {(invitation: Invitation) => VNode} */
export function invitationView(invitation) {
  return h(
    'div',
    { class: 'invitation' },
    qrCodeView(invitation),
    h('p', {}, 'Scan this to answer on your phone.'),
    h('code', {}, invitation.url),
  );
}

/** @type {(poll: Poll, invitation: Invitation) => VNode} */
export function openPollView({ votes }, invitation) {
  return h(
    'div',
    { class: 'open-poll' },
    qrCodeView(invitation),
    h(
      'div',
      {},
      h('p', { class: 'count' }, h('b', {}, votes), votes === 1 ? ' has' : ' have', ' answered'),
      h('p', {}, 'Scan the code, or open'),
      h('code', {}, invitation.url.replace('http://', '')),
    ),
  );
}

/** @type {(poll: Poll) => Child} */
export function tallyView({ votes: all, tally }) {
  if (all === 0) return h('p', { class: 'no-votes' }, 'Nobody answered.');
  return h(
    'ul',
    { class: 'tally', 'aria-label': 'Tally' },
    tally.map(({ label, votes, right }) =>
      h(
        'li',
        { class: right === null ? '' : right ? 'right' : 'wrong' },
        h('i', { style: `width: ${(100 * votes) / all}%` }),
        h('span', {}, right ? `✓ ${label}` : label),
        h('b', {}, votes),
        h('small', {}, `${Math.round((100 * votes) / all)}%`),
      ),
    ),
  );
}

/** @type {(polls: Poll[]) => Child} */
export function roomScoreView(polls) {
  const marked = polls.flatMap(({ tally }) => tally).filter(({ right }) => right !== null);
  /** @type {(rows: Poll['tally']) => number} */
  const sum = (rows) => rows.reduce((total, { votes }) => total + votes, 0);
  const [right, all] = [sum(marked.filter((row) => row.right)), sum(marked)];
  const share = Math.round((100 * right) / all);
  return (
    all > 0 && h('p', { class: 'score' }, `The room's score: ${right} of ${all} right (${share}%).`)
  );
}
