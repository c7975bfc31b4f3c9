// The messages between worker_transport.js and lab/app/browser/worker.js. JSON travels as text.

/** The text of each file in the user's state folder, by its name. */
type ProgressFiles = Record<string, string>;

interface LabRequest {
  request: string;
  /** Those that the Worker does not have yet. Another tab may have changed them. */
  files: ProgressFiles;
}

type FromWorker = { reply: string; files: ProgressFiles } | { news: string } | { failure: string };
