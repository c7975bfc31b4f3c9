// The lab that is inside the document, in the file that `make browser` builds. It runs in a Worker,
// which is lab/app/browser/worker.js.
import { remember, remembered } from './storage.js';

const PROGRESS_KEY = 'progress-v1';

/** @type {() => ProgressFiles} */
function storedProgress() {
  try {
    const files = Object.entries(JSON.parse(remembered(PROGRESS_KEY)));
    return Object.fromEntries(
      files.filter(([name, text]) => /^\w[\w.-]{0,99}$/.test(name) && typeof text === 'string'),
    );
  } catch {
    return {}; // Nothing has been stored yet.
  }
}

/** @type {(element: Element) => Transport} */
export function workerTransport(element) {
  const { worker: source, wasm } = JSON.parse(element.textContent ?? '');
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
  worker.postMessage(wasm);
  /** The Worker answers in the order of the requests. @type {((reply: unknown) => void)[]} */
  const waiting = [];
  /** What the storage held when this tab last used it. @type {ProgressFiles} */
  let seen = {};
  let failure = '';

  function takeNewProgress() {
    const before = seen;
    seen = storedProgress();
    return Object.fromEntries(Object.entries(seen).filter(([name, text]) => text !== before[name]));
  }

  /** @type {(files: ProgressFiles) => void} */
  function storeProgress(files) {
    if (Object.keys(files).length === 0) return;
    remember(PROGRESS_KEY, JSON.stringify({ ...storedProgress(), ...files }));
    // If the storage is full, its older text must not be taken for another tab's news.
    const stored = storedProgress();
    for (const name of Object.keys(files)) seen[name] = stored[name];
  }

  return {
    isLocal: true,
    request(path, values = {}) {
      if (failure) return Promise.resolve({ done: false, text: failure });
      /** @type {LabRequest} */
      const message = { request: JSON.stringify({ path, values }), files: takeNewProgress() };
      worker.postMessage(message);
      return new Promise((resolve) => waiting.push(resolve));
    },
    follow(take, lose) {
      /** @type {(reason: string) => void} */
      const fail = (reason) => {
        failure ||= `The simulator has stopped (${reason}). Reload the page. Your progress is kept.`;
        for (const resolve of waiting.splice(0)) resolve({ done: false, text: failure });
        lose(failure);
      };
      worker.onerror = (error) => fail(error.message ?? 'this browser did not start it');
      worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
        if ('news' in data) return take(JSON.parse(data.news));
        if ('failure' in data) return fail(data.failure);
        storeProgress(data.files);
        waiting.shift()?.(JSON.parse(data.reply));
      };
    },
  };
}
