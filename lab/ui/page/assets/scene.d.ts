// What the picture is sent, from lab/explain/replay/page_snapshot.cpp.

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

interface ReplayData {
  frames: { scene: Scene; events: number }[];
  events: LabEvent[];
  samples: Sample[];
}

interface Choice {
  label: string;
  line: string;
}

// What the picture needs of the page around it.

interface PictureState {
  scene: Scene | null;
  events: LabEvent[];
  samples: Sample[];
  connected: boolean;
  canAct: boolean;
  /** A question is still to be answered, so the picture draws no conclusion. */
  holdsBack: boolean;
}

interface PictureActions {
  run(line: string): void;
  change(part: Partial<PictureState>): void;
}
