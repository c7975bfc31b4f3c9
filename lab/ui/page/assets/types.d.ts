// What the server sends, from lab/ui/http/viewer_updates.cpp. scene.d.ts has the scene.

interface Lesson {
  title: string;
  cues: {
    kind: string;
    text: string;
    detail: string;
    choices: string[];
    line: number;
    asked_at: number;
  }[];
  activity: string;
  prompt: number;
  waiting_for: '' | 'go' | 'prediction' | 'choice' | 'close';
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

// What the page keeps.

interface State extends PictureState {
  lesson: Lesson | null;
  lessons: { name: string; title: string; part: string }[];
  room: { url: string; polls: Poll[] } | null;
  invitation: Invitation | null;
  showsInvitation: boolean;
  report: { line: string; text: string; done: boolean } | null;
}

interface Actions extends PictureActions {
  change(part: Partial<State>): void;
  lesson(action: string, values?: Record<string, string>): void;
  showTally(poll: string): void;
  saveVotes(): void;
}

type Attributes = Record<string, string | number | boolean | null | ((event: never) => void)>;
interface VNode {
  tag: string;
  attributes: Attributes;
  children: (VNode | string)[];
}
type Child = VNode | string | number | null | false | Child[];
