// The sizes of the picture's drawings. Each is laid out for the room that it has, so that its text
// keeps the size of the page's text. The unit is a fourteenth of a rem.

/** @type {Map<string, Size>} */
const boxSizes = new Map();
/** @type {Set<Element>} */
const watchedBoxes = new Set();
let redrawBoxes = () => {};
const boxObserver = new ResizeObserver((entries) => {
  const unit = parseFloat(getComputedStyle(document.documentElement).fontSize) / 14;
  for (const { target, contentRect } of entries) {
    const [width, height] = [contentRect.width / unit, contentRect.height / unit].map(Math.floor);
    if (width > 0) boxSizes.set(target.getAttribute('data-box') ?? '', { width, height });
  }
  redrawBoxes();
});

/** The size of the element whose `data-box` is that name. @type {(name: string) => Size} */
export function sizeOfBox(name) {
  return boxSizes.get(name) ?? { width: 400, height: 300 };
}

/** @type {(actions: PictureActions) => void} */
export function watchBoxes(actions) {
  redrawBoxes = () => actions.change({});
  for (const box of watchedBoxes) {
    if (box.isConnected && box.hasAttribute('data-box')) continue;
    boxObserver.unobserve(box);
    watchedBoxes.delete(box);
  }
  for (const box of document.querySelectorAll('[data-box]')) {
    if (!watchedBoxes.has(box)) boxObserver.observe(box);
    watchedBoxes.add(box);
  }
}
