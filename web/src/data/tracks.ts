// Decodes the timeline into rows of calls, which can be searched by time.
import type { Label, Stretch } from "./documents";

const KINDS = ["calls", "messages", "counters", "frames"] as const;

/** The flags of an item. Merged items stand for several that were too short to tell apart. */
export const IS_OPEN = 1;
export const IS_WAIT = 2;
export const IS_MERGED = 4;
const HAS_TEXT = 8;
const HAS_VALUE = 16;
export const HAS_LABEL = HAS_TEXT | HAS_VALUE;
const FLAG_BITS = 5;

/** A stretch whose items never reached the trace. Its count is 0 if that is not known. */
export interface Loss {
    from: number;
    to: number;
    count: number;
}

export interface Track {
    /** Its place in the trace, or 0 if it is the profile's own. */
    id: number;
    kind: (typeof KINDS)[number];
    /** For frames, the first of their process. */
    thread: number;
    /** The item of the slow call that it is, or else 0. */
    slowCall: number;
    frameSet: number;
    /** Calls that ended before this are missing, if any are. */
    keptFrom?: number;
    /** Of all of it, also where this is only a window. */
    from: number;
    to: number;
    losses: Loss[];
    /** Items that are shorter than this may be merged. It is 0 if none is. */
    resolution: number;
    /** The stretch that it holds, if that is not all of it. */
    window?: Stretch;
    /** Where each depth begins in the lists below, and where the last ends. A row may be empty. */
    rows: number[];
    starts: Float64Array;
    ends: Float64Array;
    zones: Uint32Array;
    flags: Uint8Array;
    hasWaits: boolean;
    /** Where the rest of each is in `bytes`. Few labels are ever looked at. */
    rests: Uint32Array;
    bytes: Uint8Array;
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

class Numbers {
    constructor(
        readonly bytes: Uint8Array,
        public at = 0,
    ) {}

    /** Shifts would cut it to 32 bits. */
    next(): number {
        let number = 0;
        for (let scale = 1; ; scale *= 128) {
            const byte = this.bytes[this.at++];
            number += (byte & 127) * scale;
            if (!(byte & 128)) return number;
        }
    }

    take(count: number): number[] {
        return Array.from({ length: count }, () => this.next());
    }

    text(): string {
        const start = this.skipText();
        return decoder.decode(this.bytes.subarray(start, this.at));
    }

    skipRest(flags: number) {
        if (flags & IS_MERGED) for (let i = 0; i < 2; i++) this.next();
        if (flags & HAS_TEXT) this.skipText();
        if (flags & HAS_VALUE) this.skipText();
    }

    private skipText(): number {
        const length = this.next();
        return (this.at += length) - length;
    }
}

/** `busy` is the sum of the lengths of the `count` items that it stands for. */
export function restOf(track: Track, at: number): Label & { count: number; busy: number } {
    const numbers = new Numbers(track.bytes, track.rests[at]);
    const flags = track.flags[at];
    const [count, busy] =
        flags & IS_MERGED ? numbers.take(2) : [1, track.ends[at] - track.starts[at]];
    const text = flags & HAS_TEXT ? numbers.text() : undefined;
    return { count, busy, text, value: flags & HAS_VALUE ? numbers.text() : undefined };
}

/** Looks ahead, and leaves the numbers where they were. */
function placeRows(numbers: Numbers, depths: number): number[] {
    const first = numbers.at;
    const rows = Array<number>(depths + 1).fill(0);
    for (let head; (head = numbers.next()); numbers.skipRest(head)) {
        while (rows.length <= head >> FLAG_BITS) rows.push(0);
        rows[head >> FLAG_BITS]++;
        for (let skipped = 0; skipped < 3; skipped++) numbers.next();
    }
    for (let depth = 1; depth < rows.length; depth++) rows[depth] += rows[depth - 1];
    numbers.at = first;
    return rows;
}

function decodeItems(numbers: Numbers, depths: number, start: number) {
    const rows = placeRows(numbers, depths);
    const count = rows[rows.length - 1];
    const free = [...rows];
    const [starts, ends] = [new Float64Array(count), new Float64Array(count)];
    const [zones, rests] = [new Uint32Array(count), new Uint32Array(count)];
    const flags = new Uint8Array(count);
    for (let head; (head = numbers.next()); numbers.skipRest(head)) {
        const at = free[(head >> FLAG_BITS) - 1]++;
        const step = numbers.next();
        starts[at] = start += step % 2 ? (1 - step) / 2 : step / 2;
        ends[at] = start + numbers.next();
        zones[at] = numbers.next();
        flags[at] = head & ((1 << FLAG_BITS) - 1);
        rests[at] = numbers.at;
    }
    const hasWaits = flags.some((one) => one & IS_WAIT);
    return { rows, starts, ends, zones, flags, hasWaits, rests, bytes: numbers.bytes };
}

function decodeTrack(numbers: Numbers): Track {
    const [id, kind, thread, item, depths, from, to, keptFrom, resolution] = numbers.take(9);
    const losses = Array.from({ length: numbers.next() }, () => {
        const [from, to, count] = numbers.take(3);
        return { from, to, count };
    });
    return {
        ...{ id, kind: KINDS[kind], thread, from, to, losses, resolution },
        slowCall: KINDS[kind] === "calls" ? item : 0,
        frameSet: KINDS[kind] === "frames" ? item : 0,
        keptFrom: keptFrom || undefined,
        ...decodeItems(numbers, depths, from),
    };
}

const placeOfKind = ({ kind }: Track) => ["frames", "messages", "calls"].indexOf(kind);

/** By thread, in the order in which they are drawn. */
export function decodeTracks(buffer: ArrayBuffer): Track[] {
    const numbers = new Numbers(new Uint8Array(buffer));
    const tracks = [];
    while (numbers.at < numbers.bytes.length) tracks.push(decodeTrack(numbers));
    return tracks.sort((a, b) => a.thread - b.thread || placeOfKind(a) - placeOfKind(b));
}

export const depthOf = (track: Track) => track.rows.length - 1;

/** Calls `visit` with each item's place in the lists. */
export function forEachItem(track: Track, visit: (at: number, depth: number) => void) {
    for (let depth = 0; depth < depthOf(track); depth++)
        for (let at = track.rows[depth]; at < track.rows[depth + 1]; at++) visit(at, depth);
}

/** The first place from `low` to `high` whose value is above `limit`, or else `high`. */
export function firstAbove(values: ArrayLike<number>, limit: number, low: number, high: number) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (values[middle] > limit) high = middle;
        else low = middle + 1;
    }
    return low;
}
