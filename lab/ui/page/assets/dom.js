// The page is described afresh for each scene, and the document is patched to match, which keeps
// the focus where it is. Text only ever becomes a text node, so nothing in it can act as markup.

const SVG_SPACE = 'http://www.w3.org/2000/svg';

/** @type {WeakMap<Node, VNode>} */
const drawnAs = new WeakMap();

/** Spells out what would rearrange the text around it. @type {(text: string) => string} */
function inPlainOrder(text) {
  return text.replace(/[\p{Bidi_Control}\u2028\u2029]/gu, (mark) =>
    encodeURIComponent(mark).toLowerCase().replaceAll('%', '\\x'),
  );
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => VNode} */
export function h(tag, attributes, ...children) {
  /** @type {(child: Child) => (VNode | string)[]} */
  const flatten = (child) => {
    if (Array.isArray(child)) return child.flatMap(flatten);
    return [typeof child === 'number' ? String(child) : child || ''];
  };
  return { tag, attributes, children: flatten(children) };
}

/** Makes a shape work as a button does. @type {(label: string, act: () => void) => Attributes} */
export function pressable(label, act) {
  return {
    role: 'button',
    tabindex: 0,
    'aria-label': label,
    onclick: act,
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      act();
    },
  };
}

/** @type {(element: Element, node: VNode) => void} */
function patchAttributes(element, node) {
  const before = drawnAs.get(element)?.attributes ?? {};
  for (const name of Object.keys({ ...before, ...node.attributes })) {
    const value = node.attributes[name] ?? null;
    if (value === before[name]) continue;
    // A handler that returned false would cancel its event, so what it returns is dropped.
    if (typeof value === 'function')
      Reflect.set(element, name, (/** @type {never} */ event) => void value(event));
    else if (name.startsWith('on') || name === 'value') Reflect.set(element, name, value);
    else if (value === null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, inPlainOrder(String(value)));
  }
  drawnAs.set(element, node);
}

/** An element keeps its focus, typed text and scroll for as long as it keeps its `key`, also when
 * others come or go before it. @type {(node: VNode | string | null | undefined) => unknown} */
function keyOf(node) {
  return typeof node === 'string' ? undefined : node?.attributes.key;
}

/** Returns the sibling with that key. If there is none, it removes nothing and returns `first`.
 * @type {(key: unknown, first: ChildNode | null) => ChildNode | null} */
function removeUpTo(key, first) {
  const passed = [];
  for (let node = first; node; node = node.nextSibling) {
    if (keyOf(drawnAs.get(node)) === key) {
      for (const each of passed) each.remove();
      return node;
    }
    passed.push(node);
  }
  return first;
}

/** @type {(parent: Element, children: (VNode | string)[]) => void} */
export function patch(parent, children) {
  const keysToCome = new Set(children.map(keyOf));
  keysToCome.delete(undefined);
  let present = parent.firstChild;
  for (const child of children) {
    const tag = typeof child === 'string' ? '#text' : child.tag;
    const key = keyOf(child);
    if (keysToCome.delete(key)) present = removeUpTo(key, present);
    const presentKey = keyOf(present && drawnAs.get(present));
    if (present?.nodeName.toLowerCase() !== tag || presentKey !== key) {
      const space = tag === 'svg' ? SVG_SPACE : parent.namespaceURI;
      const made = tag === '#text' ? new Text() : document.createElementNS(space, tag);
      if (present && !keysToCome.has(presentKey)) present.replaceWith(made);
      else parent.insertBefore(made, present);
      present = made;
    }
    if (typeof child === 'string') {
      const text = inPlainOrder(child);
      if (present.nodeValue !== text) present.nodeValue = text;
    } else if (present instanceof Element) {
      patchAttributes(present, child);
      patch(present, child.children);
    }
    present = present.nextSibling;
  }
  while (present) {
    const surplus = present;
    present = present.nextSibling;
    surplus.remove();
  }
}

/** @type {(milliseconds: number) => string} */
export function seconds(milliseconds) {
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

/** @type {Record<string, EventStyle | undefined>} */
const EVENT_STYLES = JSON.parse(document.getElementById('event-styles')?.textContent ?? '{}');

/** @type {(event: LabEvent) => EventStyle} */
export function styleOf(event) {
  return EVENT_STYLES[event.kind] ?? {};
}
