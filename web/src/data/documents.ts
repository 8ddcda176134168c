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
    /** A stretch of the trace has figures of it. */
    isTraced: boolean;
    hasLines: boolean;
}

export type Stretch = [from: number, to: number];

/** What the program said of one call, or a message. The value has more digits than a number. */
export interface Label {
    text?: string;
    value?: string;
}

/** LAPSE_FRAME's has the id 0, and no name. */
export interface FrameSet {
    id: number;
    name: string;
}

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
    /** Those of which frames are kept. */
    frameSets: FrameSet[];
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
    notes: string[];
    notesBefore?: string[];
}

/** A call, a wait or a message on the timeline. */
export interface Find extends Label {
    /** What the address calls it. The page adds it. */
    key: string;
    thread: number;
    /** The item of the slow call whose track it is on, or 0. */
    slowCall: number;
    zone: number;
    depth: number;
    from: number;
    to: number;
    isMessage: boolean;
    isWait: boolean;
}

export interface SlowCall extends Label {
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
    open: (Label & { zone: number; time: string })[];
    /** Its last few, the newest first. */
    messages: (Label & { time: number })[];
}

/** One that is not finite is a word, which Number() reads. */
export type CounterValue = number | string;

export interface Counter extends Record<"last" | "min" | "max", CounterValue> {
    process: number;
    name: string;
}

/** For each of the overview's counters: times, and the last, least and greatest value till each. */
export type Changes = CounterValue[][][];

export interface Overview {
    measures: Measure[];
    firstShown: string;
    /** What the timeline counts in. Its unit is empty for time. */
    clock: { unit: string; scale: Scale };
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
    /** They are of a stretch, in which the trace has a gap. */
    hasLostCalls?: boolean;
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
    /** On the timeline. */
    starts: number[];
    zones: number[];
    /** For each frame, the self time of `zones` and then of all others. */
    stacks: number[][];
    /** For each frame and counter: its value; or its last, least and greatest; or null if unset. */
    counters: (CounterValue | CounterValue[] | null)[][];
}
