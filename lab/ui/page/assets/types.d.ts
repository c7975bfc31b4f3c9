// What the server sends. lab/explain/replay/page_snapshot.cpp and lab/ui/http/viewer_updates.cpp
// write it.

interface Broker {
  id: number;
  process: 'running' | 'paused' | 'stopped';
  rack: string | null;
  registered: boolean;
  fenced: boolean;
  reports: boolean;
  session: { left_ms: number; timeout_ms: number; ending: boolean } | null;
  believes_controller: boolean;
  faults: string[];
  cannot_reach: number[];
  reaches_registry: boolean;
  clients_reach: boolean;
}

/** A controller in KRaft mode. */
interface Voter {
  id: number;
  process: Broker['process'];
  is_broker: boolean;
  faults: string[];
  belief: {
    role: string;
    epoch: number;
    leader: number | null;
    voted_for: number | null;
    high_watermark: number | null;
    end: number | null;
  } | null;
}

interface Replica {
  broker: number;
  role: 'none' | 'leader' | 'follower';
  leader: number | null;
  epoch: number;
  start: number;
  high_watermark: number;
  end: number;
  epochs: [epoch: number, start: number][];
}

interface Partition {
  name: string;
  leader: number | null;
  epoch: number;
  isr: number[];
  elr: number[];
  trouble: string;
  grave: boolean;
  replicas: Replica[];
}

interface Clients {
  topic: string;
  acked: number;
  failed: number;
  lost: number | null;
  read: number | null;
  outside: { client: string; acks: number; acked: number; lost: number | null }[];
  load: { rate: number; acks: number; pending: number } | null;
}

interface Scene {
  time_ms: number;
  frozen: boolean;
  speed: number;
  outage: boolean;
  controller: number | null;
  controller_epoch: number;
  voters: Voter[];
  brokers: Broker[];
  partitions: Partition[];
  partitions_not_drawn: number;
  clients: Clients[];
}

/** From event_styles.cpp. */
interface EventStyle {
  label?: string;
  marked?: boolean;
}

interface LabEvent {
  id: string;
  time_ms: number;
  actor: string;
  kind: string;
  cause: string | null;
  text: string;
  topic?: string;
  partition?: number;
  facts: Record<string, number | string | number[]>;
}

interface Sample {
  time_ms: number;
  writes: number;
  wait_ms: number | null;
  lag: number;
}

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

interface ReplayData {
  frames: { scene: Scene; events: number }[];
  events: LabEvent[];
  samples: Sample[];
}

// What the page keeps.

interface Choice {
  label: string;
  line: string;
}

interface State {
  scene: Scene | null;
  events: LabEvent[];
  samples: Sample[];
  lesson: Lesson | null;
  lessons: { name: string; title: string; part: string }[];
  room: { url: string; polls: Poll[] } | null;
  invitation: Invitation | null;
  showsInvitation: boolean;
  connected: boolean;
  canAct: boolean;
  menu: { title: string; choices: Choice[] } | null;
  report: { line: string; text: string; done: boolean } | null;
  chosenEvent: string | null;
  replay: { frame: number; frames: number; playing: boolean } | null;
}

interface Actions {
  run(line: string): void;
  choose(title: string, choices: Choice[]): void;
  change(part: Partial<State>): void;
  lesson(action: string, values?: Record<string, string>): void;
  showTally(poll: string): void;
  saveVotes(): void;
  seek(frame: number): void;
  play(playing: boolean): void;
}

type Attributes = Record<string, string | number | boolean | null | ((event: never) => void)>;
interface VNode {
  tag: string;
  attributes: Attributes;
  children: (VNode | string)[];
}
type Child = VNode | string | number | null | false | Child[];
