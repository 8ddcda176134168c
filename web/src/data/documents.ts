// The documents that tool/formats/web writes.

/** Its id is its place in the overview's list, in which 0 is the root. */
export interface Zone {
    id: number;
    /** As the report or the comparison shows it. */
    label: string;
    /** What the address calls it. The page adds it, and it is nearly always the label. */
    key: string;
    /** Only if the label says more. */
    name?: string;
    /** In a comparison, it has no row: another zone stands for it, or it never ran. */
    isSpare?: boolean;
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
}

export type Stretch = [from: number, to: number];

export interface ProcessState {
    key: string;
    state: "running" | "exited" | "killed" | "unknown";
    isRecording: boolean;
    hasTimeline: boolean;
}

export interface Process extends ProcessState {
    program: string;
    arguments: string;
    command: string;
    /** Its pid or rank, or empty. */
    number: string;
    signal: number;
    engine: string;
    clock: string;
    /** When its figures began. */
    clearedAt: number;
    firstThread: number;
    threadCount: number;
    /** Where its timeline was off. */
    timelineGaps: Stretch[];
}

/** Of one process, or of all. */
export interface Run {
    elapsed: string;
    samples: number;
    warnings: {
        code: string;
        count: number;
        text: string;
        isNote: boolean;
        countsTimes: boolean;
    }[];
}

export interface SlowCall {
    /** What the address calls it. The page adds it. */
    key: string;
    thread: number;
    /** Its number in its process, which its figures and its track have too. */
    item: number;
    zone: number;
    from: number;
    length: number;
    ticks: number;
    /** Only the last of the calls inside it were kept. */
    isCut: boolean;
}

export interface Thread {
    process: number;
    key: string | number;
    label: string;
    count: number;
    open: { zone: number; time: string }[];
}

/** One that is not finite is a word, which Number() reads. */
export type CounterValue = number | string;

export interface Counter extends Record<"last" | "min" | "max", CounterValue> {
    /** Where it has a track of its own: seconds, and the last, least and greatest value till then. */
    changes: CounterValue[][];
    process: number;
    name: string;
}

export interface Overview {
    measures: Measure[];
    firstShown: string;
    /** It follows processes as they run, though all may have ended. */
    isLive: boolean;
    /** More processes may come. */
    isOfAll: boolean;
    canSteer: boolean;
    /** Of a comparison: before, and after. */
    sides?: { source: string; runs: number }[];
    processes: Process[];
    threads: Thread[];
    slowCalls: SlowCall[];
    counters: Counter[];
    zones: Zone[];
}

export interface Column {
    key: string;
    title: string;
    help: string;
    isInTable: boolean;
    isShare: boolean;
    /** It is a difference between the sides of a comparison. */
    isChange?: boolean;
    isMoreBetter?: boolean;
    /** In a narrow table the highest goes first, and 0 never. */
    givesWay: number;
    scale: Scale;
    /** A null is unknown, or not worth showing. */
    values: (number | null)[];
    /** If it has these, its values are only for sorting. */
    texts?: string[];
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

/** Its total is null if its calls only entered a zone that was open already. */
export type Edge = [caller: number, callee: number, calls: number | null, total: number | null];

export interface Graph {
    /** What shares are of. */
    whole: number;
    ownCost: number | null;
    /** The part of that which was measured, and is in no zone. */
    leftOut: number;
    paths: Paths;
    edges: Edge[];
}

export interface Comparison {
    /** The title and the footnote of lapse diff, a line each. */
    words: string;
    /** As in that title. They also hold calls that no path has. */
    wholes: [before: number, after: number];
    isWholeWithinNoise: boolean;
    /** Only the calls that counted functions make to these are compared. */
    zonesOnEdges: number[];
}

/** Only the whole run of all threads is compared. With repeated runs, it is then a typical one. */
export interface Figures extends Graph {
    zones: Table;
    comparison?: Comparison;
    before?: Graph;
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
    /** For each frame and counter: its value; or its last, least and greatest; or null if unset. */
    counters: (CounterValue | CounterValue[] | null)[][];
}
