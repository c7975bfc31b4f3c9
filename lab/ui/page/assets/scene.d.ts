// What the picture is sent, from lab/explain/replay/page_snapshot.cpp and lab/ui/page/.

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
  cannot_reach: number[];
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
  /** The last stable offset, if an open transaction holds it below the high watermark. */
  stable: number | null;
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
  markers: [partition: number, offset: number, epoch: number, commit: boolean][];
  outside: { client: string; acks: number; acked: number; lost: number | null }[];
  load: { rate: number; acks: number; pending: number } | null;
}

/** `from` and `to` name a node by its id, and a client as `Party.party` does. */
interface Message {
  id: number;
  after: number | null;
  time_ms: number;
  from: string;
  to: string;
  look: string;
  label: string;
  text: string;
}

/** The steps of one record. */
interface Trail {
  id: number;
  topic: string;
  partition: number;
  steps: Message[];
  answered: boolean;
  read: boolean;
  ending: string;
}

/** A producer or a consumer, with the brokers that it last used. */
interface Party {
  party: string;
  role: 'producer' | 'consumer';
  id: string;
  silent_ms: number;
  brokers: { broker: number; partitions: string[]; more: number; does_not_lead: string | null }[];
}

interface Group {
  name: string;
  coordinator: number;
  /** It is null while the coordinator is down. */
  state: string | null;
  generation: number;
  members: string[];
  partitions: {
    name: string;
    member: number | null;
    committed: number | null;
    lag: number | null;
  }[];
  whole: boolean;
  lag: number | null;
}

/** A session of the registry that is no broker's. `nodes` are the first of its ephemeral nodes. */
interface ClientSession {
  owner: string;
  nodes: string[];
  node_count: number;
  session: Broker['session'];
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
  troubled_not_drawn: number;
  sessions_stand_still: boolean;
  client_sessions: ClientSession[];
  power_lost: number[];
  clients: Clients[];
  // A recording has none of these.
  messages?: Message[];
  sampled?: boolean;
  stopped?: Message[];
  trails?: Trail[];
  parties?: Party[];
  groups?: Group[];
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

interface ReplayData {
  frames: { scene: Scene; events: number }[];
  events: LabEvent[];
  samples: Sample[];
}

interface Choice {
  label: string;
  line: string;
}

// Where things are drawn.

interface Size {
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

interface Place extends Point {
  kind: 'broker' | 'voter' | 'client' | 'bar';
  radius: number;
  width: number;
}

interface Way {
  start: Point;
  bend: Point;
  end: Point;
  length: number;
}

interface Layout extends Size {
  /** The top of the clients' bar. */
  floor: number;
  places: Map<string, Place>;
  voterBoxes: Place[];
  clients: Party[];
  isCrowded: boolean;
}

// What the picture needs of the page around it.

interface PictureState {
  scene: Scene | null;
  events: LabEvent[];
  samples: Sample[];
  connected: boolean;
  canAct: boolean;
  /** What a lesson has still to ask for. The picture draws no such conclusion. */
  heldBack: string[];
  /** A lesson or a challenge counts the records, so the picture must write none by itself. */
  countsRecords: boolean;
}

interface PictureActions {
  run(line: string): void;
  change(part: Partial<PictureState>): void;
}
