// How the page reaches its lab. lab/ui/page/page_session.cpp answers the requests.
import { remember, remembered } from './storage.js';
import { workerTransport } from './worker_transport.js';

const RETRY_MS = 500;
const STATE_TIMEOUT_MS = 5000;
const ROUTES_FOR_VIEWERS = ['/lessons', '/glossary', '/room'];

/** The lab of `ctl web`. @type {() => Transport} */
function httpTransport() {
  // The token is in the address's fragment, which no request or referrer carries. It is moved from
  // there, so that a projector does not show it.
  const given = /^#([0-9a-f]+)$/.exec(location.hash)?.[1];
  if (given) history.replaceState(null, '', '/');
  const token = given ?? remembered('token');
  return {
    isLocal: false,
    async request(path, { text, ...values } = {}) {
      const post = { method: 'POST', headers: { 'X-Brokerlab-Token': token }, body: text };
      try {
        const address = `${path}?${new URLSearchParams(values)}`;
        const response = await fetch(address, ROUTES_FOR_VIEWERS.includes(path) ? {} : post);
        if (path === '/hello' && response.ok) remember('token', token); // For a new tab.
        const isJson = response.headers.get('Content-Type') === 'application/json';
        return isJson ? await response.json() : { done: response.ok, text: await response.text() };
      } catch {
        return { done: false, text: '`ctl web` does not answer. Is it still running?' };
      }
    },
    async follow(take, lose) {
      for (let seen = { run: '', after: '0' }; ; ) {
        try {
          const signal = AbortSignal.timeout(STATE_TIMEOUT_MS);
          const response = await fetch(`/state?${new URLSearchParams(seen)}`, { signal });
          const news = await response.json();
          seen = { run: news.run, after: String(news.version) };
          take(news);
        } catch {
          lose('No connection. Trying again…');
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    },
  };
}

/** @type {() => Transport} */
export function chooseTransport() {
  const builtIn = document.getElementById('browser-lab');
  return builtIn ? workerTransport(builtIn) : httpTransport();
}
