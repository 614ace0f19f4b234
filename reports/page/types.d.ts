// What reports/page.cc and reports/pack_run.cc write. Times are in microseconds.

type Tone = "good" | "bad" | "wary";

interface Report {
  tone: Tone;
  mark: string;
  outcome: string;
  /** Whether the page opens at its first run. */
  opensRun: boolean;
  scenarios: Scenario[];
  sites: Site[];
  runs: { title: string; repro: string }[];
}

interface Scenario {
  name: string;
  tone: Tone;
  mark: string;
  outcome: string;
  runs: number;
  simulated: string;
  counts: Record<string, number>;
  faults: Record<string, number>;
  excused: { name: string; meaning: string; count: number }[];
  remarks: { label: string; text: string; tone: Tone | "" }[];
  findings: Finding[];
}

interface Finding {
  invariant: string;
  meaning: string;
  seeds: string;
  rows: { label: string; lines: string[] }[];
  repro: string;
  /** If it was shrunk: the repro that it came from, and the small file's text. */
  original: string;
  file: string;
}

interface Site {
  name: string;
  probe: boolean;
  hits: number;
}

interface Run {
  about: string;
  ended: number;
  counts: Record<string, number>;
  notes: string[];
  lanes: Lane[];
  steps: Step[];
  events: EventColumns;
  anomalies: Anomaly[];
  remedies: Record<string, string>;
  messages: number;
  lives: Record<string, Episode[] | undefined>;
  queues: (Series & { name: string; consumed: boolean })[];
  positions: (Series & { group: string; queue: number })[];
  disks: (Series & { name: string; marks: [number, number, number] })[];
}

interface Lane {
  name: string;
  spans: Span[];
}

interface Span {
  from: number;
  to: number;
  kind: "leads" | "follows" | "down" | "impaired";
  label: string;
}

interface Step {
  at: number;
  nodes: number[];
  text: string;
  fault: boolean;
}

/** In the order of time. A node or a peer of -1 is none. */
interface EventColumns {
  names: string[];
  at: number[];
  node: number[];
  peer: number[];
  /** A step, a request, a reply, an append or a log line. */
  kind: number[];
  name: number[];
  /** Until the peer read the frame, or -1 if it never did. */
  flight: number[];
  detail: string[];
  /** Pairs: this event is about that message. */
  linkedEvent: number[];
  linkedMessage: number[];
}

/** When, on which node, what kind of thing, in words, and its cause in a life. None is -1. */
type Episode = [number, number, "plain" | "fault" | "harm", string, number];

interface Slice {
  episodes: Episode[];
  /** From a cause to its effect. */
  edges: [number, number][];
}

interface Anomaly {
  invariant: string;
  excuse: string;
  violation: boolean;
  /** Or -1. */
  message: number;
  what: string;
  cause: string;
  slice?: Slice;
}

/** Each value holds from its time on. */
interface Series {
  at: number[];
  value: number[];
}

type Child = Node | string | null;

/** The chart library's script sets it. */
declare const Dygraph: typeof import("dygraphs").default;
