// What the page remembers in the browser. A browser may allow no storage, and then it forgets.

/** @type {(key: string) => string} */
export function remembered(key) {
  try {
    return localStorage.getItem(`brokerlab.${key}`) ?? '';
  } catch {
    return '';
  }
}

/** @type {(key: string, value: string) => void} */
export function remember(key, value) {
  try {
    localStorage.setItem(`brokerlab.${key}`, value);
  } catch {
    // The value lasts until the page is closed.
  }
}
