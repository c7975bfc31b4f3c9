// What the lab sends, from lab/ui/page. scene.d.ts has the scene.

/** From lesson_play.cpp. */
interface Cue {
  kind: string;
  text: string;
  detail: string;
  choices: string[];
  options: string[];
  line: number;
  asked_at: number;
}

interface Lesson {
  title: string;
  cues: Cue[];
  activity: string;
  prompt: number;
  waiting_for: '' | 'go' | 'prediction' | 'choice' | 'close';
  sections: { name: string; line: number }[];
  section: number;
  strayed: boolean;
  held_back: string[];
}

/** From challenge_view.cpp. */
interface Challenge {
  title: string;
  seed: number;
  student: string;
  brief: string[];
  allowed: string[];
  questions: { key: string; choices: string[]; reply: string | null }[];
  hidden: string[];
  hints: string[];
  hints_left: number;
  breach: string;
  open: boolean;
  passed: boolean;
}

/** What `course check --json` prints. */
interface Verdict {
  passed: boolean;
  final: boolean;
  checks: { outcome: string; reason: string; seen: string }[];
}

/** From page_session.cpp. */
interface Activity {
  kind: 'free' | 'lesson' | 'challenge';
  name: string;
  title: string;
  mode: string;
  own_script: boolean;
  home: boolean;
  simulated: boolean;
}

interface LabReport {
  line: string;
  text: string;
  done: boolean;
  running?: boolean;
}

/** From lab/app/portable/rewindable_run.cpp. Its moments go on while the lab's clock is frozen. */
interface RunTime {
  first_ms: number;
  shown_ms: number;
  last_ms: number;
  first_move: number;
  moves_shown: number;
  paused: boolean;
  waiting: boolean;
}

interface CourseItem {
  name: string;
  title: string;
  part: string;
  kind: 'lesson' | 'challenge';
  modes: string[];
  stage: 'new' | 'started' | 'helped' | 'done';
  next: boolean;
}

interface GlossaryEntry {
  term: string;
  other_names: string[];
  meaning: string;
  lesson: string;
}

interface Mistake {
  line: number;
  text: string;
}

/** From lab/ui/page/poll.cpp. */
interface Poll {
  id: string;
  line: number;
  stage: 'open' | 'closed' | 'marked';
  votes: number;
  tally: { label: string; votes: number; right: boolean | null }[];
}

interface VoterPoll {
  id: string;
  question: string;
  hint: string;
  options: { value: string; label: string }[];
  stage: Poll['stage'];
  vote: string | null;
  truth: string | null;
  right: boolean | null;
}

interface VoterState {
  lesson: string | null;
  polls: VoterPoll[];
}

interface Invitation {
  url: string;
  qr: string[];
}

/** The parts of the news that come only when they have changed. */
interface Parts {
  activity: Activity | null;
  challenge: Challenge | null;
  verdict: Verdict | null;
  time: RunTime | null;
  moves: { number: number; moment_ms: number; line: string }[] | null;
  report: LabReport | null;
}

/** From feed.cpp. */
interface News extends Partial<Parts> {
  run: string;
  scene: Scene | null;
  lesson: Lesson | null;
  room: { url: string; polls: Poll[] } | null;
  events: LabEvent[];
  samples: Sample[];
}

/** The way to the lab: over HTTP to `ctl web`, or to a Worker. */
interface Transport {
  /** The lab runs in this tab, and ends with it. */
  isLocal: boolean;
  /** On a failure the answer is `{ done: false, text }`. */
  request(path: string, values?: Record<string, string>): Promise<any>;
  follow(take: (news: News) => void, lose: (reason: string) => void): void;
}

// What the page keeps.

interface State extends PictureState, Parts {
  heldBack: string[];
  lesson: Lesson | null;
  room: News['room'];
  invitation: Invitation | null;
  course: CourseItem[];
  screen: 'lab' | 'course' | 'editor';
  isReady: boolean;
  isLocal: boolean;
  trouble: string;
}

interface Actions extends PictureActions {
  change(part: Partial<State>): void;
  request: Transport['request'];
  /** As `request`, and it shows a refusal. */
  ask: Transport['request'];
  /** Downloads the file that the lab answers with. */
  save(path: string): Promise<void>;
  download(name: string, text: string): void;
  showCourse(): Promise<void>;
}

type Attributes = Record<string, string | number | boolean | null | ((event: never) => void)>;
interface VNode {
  tag: string;
  attributes: Attributes;
  children: (VNode | string)[];
}
type Child = VNode | string | number | null | false | Child[];
