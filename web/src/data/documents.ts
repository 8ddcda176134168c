// The documents that tool/formats/web writes. A zone is its place in `names` plus one; 0 is the root.

export type Name = [
    name: string,
    fullName: string | null,
    file: string | null,
    line: number,
    label: string,
];

export interface Process {
    pid: number;
    rank: number | null;
    host: string;
    command: string;
    state: "running" | "exited" | "killed" | "unknown";
    clock: string;
    isRecording: boolean;
    hasTimeline: boolean;
    firstThread: number;
    threadCount: number;
}

export interface Thread {
    process: number;
    tid: number;
    name: string;
    isFiber: boolean;
    count: number;
    open: { zone: number; time: number }[];
}

export interface Counter {
    process: number;
    name: string;
    last: number | null;
    min: number | null;
    max: number | null;
}

export interface Overview {
    /** Empty for time. */
    unit: string;
    elapsed: number;
    isLive: boolean;
    canSteer: boolean;
    hasBefore: boolean;
    /** Where a side has repeated runs, the figures of all its threads are a typical run's. */
    runs: [before: number, after: number];
    processes: Process[];
    threads: Thread[];
    /** One for each slow call that was kept. */
    threadsOfSlowCalls: number[];
    warnings: { code: string; count: number; text: string }[];
    counters: Counter[];
    names: Name[];
}

export type Sum = "calls" | "self" | "total";
export type Detail = "bytes" | "min" | "p50" | "p90" | "p99" | "max";
export type Columns = Record<"zone" | Sum, number[]>;

/** Each path comes before those below it. */
export type Paths = Columns & { depth: number[]; inZones: number };

export interface Figures {
    elapsed: number;
    ownCost: number | null;
    zones: Columns & Partial<Record<Detail, (number | null)[]>>;
    paths: Paths;
    edges: [caller: number, callee: number, calls: number, total: number][];
}

export interface Before extends Figures {
    names: Name[];
    /** For each zone here, the one that it is in the other profile, or null. */
    matches: (number | null)[];
}

/** By zone: a duration, or null for under a tick, and then the calls that took it; and so on. */
export type Durations = Partial<Record<number, (number | null)[]>>;

export interface Frames {
    process: number;
    /** The number of the oldest. */
    first: number;
    lengths: number[];
    edges: number[];
    zones: number[];
    /** For each frame, the self time of `zones` and then of all others. */
    stacks: number[][];
    counters: (number | null)[][];
}
