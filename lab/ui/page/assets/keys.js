// Keys and clicks that mean the same anywhere on the page.

/** What is typed next goes to the lesson's prompt, if there is one. */
export function focusLesson() {
  const control = document.querySelector('[name=prediction]') ?? document.getElementById('next');
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/** @type {(state: State, actions: Actions) => void} */
export function watchKeys(state, actions) {
  // A double click, or an Enter that is held down, would press whatever comes next too.
  addEventListener(
    'click',
    (event) => {
      const button = event.target instanceof Element && event.target.closest('button');
      if (event.detail !== 2 || !button || button.classList.contains('repeats')) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
  addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (event.defaultPrevented || !(target instanceof Element)) return;
    if (event.repeat && key === 'Enter' && !target.matches('textarea')) event.preventDefault();
    if (event.altKey || event.ctrlKey || event.metaKey || target.closest('dialog')) return;
    if (key === 'Escape' && state.report) actions.change({ report: null });
    // A clicker sends one of these two keys. In a field, Right moves the cursor.
    const isInField = target instanceof HTMLInputElement && target.value !== '';
    const next = document.getElementById('next');
    if (!next || (key !== 'PageDown' && (key !== 'ArrowRight' || isInField))) return;
    event.preventDefault();
    if (!event.repeat) next.click();
  });
}
