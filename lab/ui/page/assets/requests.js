// The latest messages as a list, in which each can be read and reached with the keyboard.
import { h } from './dom.js';
import { rovingGroup, rovingItem } from './menu.js';

/** @type {(message: Message) => string} */
export function describeMessage({ time_ms, from, to, text }) {
  return `${(time_ms / 1000).toFixed(3)} s, ${from} → ${to}: ${text}`;
}

/** @type {(scene: Scene, chosen: Message | null, choose: (message: Message) => void) => Child} */
export function requestsView({ messages, stopped = [] }, chosen, choose) {
  if (!messages) return h('p', {}, 'A recording holds no requests.');
  const all = [...messages, ...stopped].sort((a, b) => b.id - a.id);
  if (all.length === 0) return h('p', {}, 'No request has been seen yet.');
  return h(
    'div',
    { class: 'requests', role: 'group', 'aria-label': 'Requests, newest first', ...rovingGroup() },
    all.map((message, index) =>
      h(
        'button',
        {
          class: message.look,
          'aria-current': message.id === chosen?.id,
          onclick: () => choose(message),
          ...rovingItem(index === 0),
        },
        describeMessage(message),
      ),
    ),
  );
}
