// The documents that tool/formats/web writes.

/** Its id is its place in the overview's list, in which 0 is the root. */
export interface Zone {
    id: number;
    /** No other zone has it, so it can stand in the address. */
    label: string;
    /** These are empty or 0 where there is nothing more to know. */
    fullName: string;
    file: string;
    line: number;
    /** Empty for the program itself. */
    binary: string;
}

/** The units that a figure can be shown in, the smallest first. A count has none. */
export type Scale = [name: string, size: number][];

export interface Measure {
    id: number;
    name: string;
    /** Empty if the scale names it. */
    unit: string;
    scale: Scale;
    isMaximum: boolean;
    /** Frames, the timeline and single calls count in it. */
    hasTracks: boolean;
    hasLines: boolean;
    warnings: { code: string; count: number; text: string; isNote: boolean }[];
}

export interface Process {
    key: string;
    label: string;
    program: string;
    samples: number;
    command: string;
    state: "running" | "exited" | "killed" | "unknown";
    engine: string;
    clock: string;
    isRecording: boolean;
    hasTimeline: boolean;
    firstThread: number;
    threadCount: number;
}

export interface Thread {
    process: number;
    key: string | number;
    label: string;
    count: number;
    open: { zone: number; time: string }[];
}

export interface Counter {
    process: number;
    name: string;
    last: number | null;
    min: number | null;
    max: number | null;
}

export interface Overview {
    measures: Measure[];
    firstShown: string;
    elapsed: string;
    isLive: boolean;
    canSteer: boolean;
    hasBefore: boolean;
    /** Where a side has repeated runs, the figures of all its threads are a typical run's. */
    runs: [before: number, after: number];
    processes: Process[];
    threads: Thread[];
    /** One for each slow call that was kept. */
    threadsOfSlowCalls: number[];
    counters: Counter[];
    zones: Zone[];
}

export interface Column {
    key: string;
    title: string;
    help: string;
    isInTable: boolean;
    isShare: boolean;
    isSum: boolean;
    scale: Scale;
    values: (number | null)[];
}

export interface Table {
    zone: number[];
    columns: Column[];
}

/** Each path comes before those below it. */
export type Paths = Record<"zone" | "depth" | "self" | "total", number[]> & {
    calls?: number[];
    inZones: number;
};

export interface Figures {
    /** What shares are of. */
    whole: number;
    ownCost: number | null;
    zones: Table;
    paths: Paths;
    edges: [caller: number, callee: number, calls: number | null, total: number][];
    /** Only the whole run of all threads is compared. */
    before?: Figures;
}

/** By zone: a duration, or null for under a tick, and then the calls that took it; and so on. */
export type Durations = Partial<Record<number, (number | null)[]>>;

/** Its figures are in words already, and empty where there are none. */
export type ListingRow = Record<
    "self" | "share" | "called" | "where" | "text" | "inlined",
    string
> & {
    kind: "heading" | "line" | "instruction";
    isHot: boolean;
};

export interface Listing {
    notes: string[];
    source?: ListingRow[];
    instructions?: ListingRow[];
}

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
