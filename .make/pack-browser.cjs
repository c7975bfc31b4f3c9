// Prints the lab as one HTML file: the page, with the Worker and the WebAssembly inside it.
// Usage: node pack-browser.cjs LAB.js WORKER.js NAME:LICENCE...
const { Buffer } = require('node:buffer');
const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { gzipSync } = require('node:zlib');

const [glue, worker, ...licences] = process.argv.slice(2);

/** @type {(path: string) => string} */
const textOf = (path) => readFileSync(path, 'utf8');

/** @type {(page: string, old: RegExp, text: string) => string} */
function replaced(page, old, text) {
  if (!old.test(page)) throw new Error(`The page of lab/ui/page/assets.cpp no longer has ${old}.`);
  return page.replace(old, () => text);
}

/** The page can make no request, and run no script but its own. @type {(page: string) => string} */
function withPolicy(page) {
  const script = page.match(/<script type="module"[^>]*>(.*?)<\/script>/s)[1];
  const hash = createHash('sha256').update(script).digest('base64');
  const policy =
    `default-src 'none'; script-src 'sha256-${hash}' 'wasm-unsafe-eval'; worker-src blob:; ` +
    `style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  const withoutNonce = replaced(page, /(?<=<script type="module") nonce="\w+"/, '');
  return replaced(withoutNonce, /(?<="Content-Security-Policy" content=")[^"]*/, policy);
}

/** @type {() => string} */
function licenceElement() {
  const texts = licences
    .map((pair) => pair.split(':'))
    .map(([name, path]) => `${name}\n\n${textOf(path)}`);
  const text = texts.join(`\n${'='.repeat(80)}\n`).replace(/<(?=!--|\/?script)/gi, '< ');
  return `<script id="licences" type="text/plain">\n${text}</script>\n`;
}

/** WebKit 2.50 misses the exception of a `call_indirect` that is the last instruction of a `try`.
 * The linker has padded that call's table index to five bytes, so one of them can become a `nop`.
 * @type {(wasm: Buffer) => Buffer} */
function withNopsBeforeHandlers(wasm) {
  const paddedZero = Buffer.from([0x80, 0x80, 0x80, 0x80, 0x00]);
  const [callIndirect, nop, handlers] = [0x11, 0x01, [0x07, 0x18, 0x19]];
  for (let at = wasm.indexOf(paddedZero); at >= 0; at = wasm.indexOf(paddedZero, at + 1)) {
    const type = wasm.subarray(at - 5, at);
    const isCall = wasm[at - 6] === callIndirect && type.findIndex((byte) => byte < 0x80) === 4;
    if (isCall && handlers.includes(wasm[at + 5])) wasm.set([0x00, nop], at + 3);
  }
  return wasm;
}

/** In JSON a < can only be in a string, where it might end the element. @type {() => string} */
function labElement() {
  const linked = readFileSync(glue.replace(/\.js$/, '.wasm'));
  const wasm = gzipSync(withNopsBeforeHandlers(linked), { level: 9 });
  const parts = { worker: textOf(glue) + textOf(worker), wasm: wasm.toString('base64') };
  const json = JSON.stringify(parts).replaceAll('<', '\\u003c');
  return `<script id="browser-lab" type="application/json">${json}</script>\n`;
}

require(resolve(glue))().then((lab) => {
  const page = withPolicy(lab.UTF8ToString(lab._lab_page()));
  process.stdout.write(
    replaced(page, /(?=<\/body>\s*<\/html>\s*$)/, labElement() + licenceElement()),
  );
});
