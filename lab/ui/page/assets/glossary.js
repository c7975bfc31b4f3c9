// The words of the course, and links to them in a text.
import { openDialog } from './dialog.js';
import { h } from './dom.js';

/** @type {GlossaryEntry[]} */
let glossaryEntries = [];
/** By each of its names, in lower case. @type {Map<string, GlossaryEntry>} */
const entryOfName = new Map();
let termPattern = /(?!)/g;

/** @type {(entries: GlossaryEntry[]) => void} */
export function learnGlossary(entries) {
  glossaryEntries = entries;
  for (const entry of entries) {
    for (const name of [entry.term, ...entry.other_names])
      entryOfName.set(name.toLowerCase(), entry);
  }
  const longestFirst = [...entryOfName.keys()].sort((a, b) => b.length - a.length);
  const names = longestFirst.map((name) => name.replace(/[^\w ]/g, '\\$&')).join('|');
  // A word inside a setting's name, such as auto.leader.rebalance.enable, is no term.
  termPattern = new RegExp(`(?<![\\w.-])(${names})s?(?![\\w-]|\\.\\w)`, 'gi');
}

/** @type {(entry: GlossaryEntry, actions: Actions) => void} */
function showEntry(entry, actions) {
  openDialog(actions, entry.term, ({ course }) => {
    const lesson = course.find(({ name }) => name === entry.lesson);
    return [
      h('p', {}, withTerms(entry.meaning, new Set([entry]), actions)),
      lesson ? h('p', { class: 'soft' }, `The lesson “${lesson.title}” explains it.`) : null,
    ];
  });
}

/** Each term becomes a link where it first comes. `linked` has the entries that have come.
 * @type {(text: string, linked: Set<GlossaryEntry>, actions: Actions) => Child} */
export function withTerms(text, linked, actions) {
  /** @type {Child[]} */
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(termPattern)) {
    const entry = entryOfName.get(match[1].toLowerCase());
    if (!entry || linked.has(entry)) continue;
    linked.add(entry);
    const onclick = (/** @type {Event} */ event) => {
      event.preventDefault();
      showEntry(entry, actions);
    };
    const link = h('a', { class: 'term', href: '#', title: entry.meaning, onclick }, match[0]);
    parts.push(text.slice(end, match.index), link);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** @type {(actions: Actions) => void} */
export function showGlossary(actions) {
  openDialog(actions, 'Glossary', () =>
    h(
      'dl',
      { tabindex: 0 },
      glossaryEntries.map(({ term, meaning }) => [h('dt', {}, term), h('dd', {}, meaning)]),
    ),
  );
}
