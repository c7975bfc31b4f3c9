// Runs the lab in a Worker, so that the page stays responsive while the simulator computes.
// assets/worker_transport.js is the other end.

const TICK_MS = 16;

/** @type {(message: FromWorker) => void} */
const tell = (message) => postMessage(message);

/** @type {(packed: string) => Promise<LabModule>} */
async function startLab(packed) {
  const letters = atob(packed);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  const unpacked = new Response(bytes).body?.pipeThrough(new DecompressionStream('gzip'));
  return createLab({ wasmBinary: await new Response(unpacked).arrayBuffer() });
}

/** The files of the user's progress, as the page last heard of them. @type {ProgressFiles} */
let knownFiles = {};

/** @type {(lab: LabModule) => string} */
const stateFolder = (lab) => lab.UTF8ToString(lab._lab_state_folder());

/** @type {(lab: LabModule, files: ProgressFiles) => void} */
function restoreFiles(lab, files) {
  const folder = stateFolder(lab);
  lab.FS.mkdirTree(folder);
  for (const [name, text] of Object.entries(files)) lab.FS.writeFile(`${folder}/${name}`, text);
  knownFiles = { ...knownFiles, ...files };
}

/** @type {(lab: LabModule) => ProgressFiles} */
function takeChangedFiles(lab) {
  const folder = stateFolder(lab);
  /** @type {ProgressFiles} */
  const changed = {};
  for (const name of lab.FS.readdir(folder)) {
    if (!lab.FS.isFile(lab.FS.stat(`${folder}/${name}`).mode)) continue;
    const text = lab.FS.readFile(`${folder}/${name}`, { encoding: 'utf8' });
    if (text !== knownFiles[name]) changed[name] = knownFiles[name] = text;
  }
  return changed;
}

/** @type {(lab: LabModule) => void} */
function tick(lab) {
  const news = lab.UTF8ToString(lab._lab_tick());
  if (news) tell({ news });
}

/** @type {(lab: LabModule, message: LabRequest) => void} */
function answer(lab, { request, files }) {
  restoreFiles(lab, files);
  const address = lab.stringToNewUTF8(request);
  const reply = lab.UTF8ToString(lab._lab_request(address));
  lab._free(address);
  tell({ reply, files: takeChangedFiles(lab) });
  tick(lab);
}

/** After a failed assertion the lab's memory cannot be trusted. @type {(error: unknown) => void} */
function giveUp(error) {
  tell({ failure: String(error) });
  close();
}

/** @type {(lab: LabModule) => void} */
function keepTicking(lab) {
  try {
    tick(lab);
    setTimeout(keepTicking, TICK_MS, lab);
  } catch (error) {
    giveUp(error);
  }
}

// The first message is the WebAssembly. Each later one is a request, and they are answered in order.
onmessage = (/** @type {MessageEvent<string>} */ first) => {
  const started = startLab(first.data);
  started.then(keepTicking, giveUp);
  onmessage = (/** @type {MessageEvent<LabRequest>} */ { data }) =>
    started.then((lab) => answer(lab, data)).catch(giveUp);
};
