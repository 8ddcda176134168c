// Decodes the timeline into rows of calls, which can be searched by time.

export interface Track {
    thread: number;
    /** The item of the slow call that it is, or 0 for the thread's latest calls. */
    slowCall: number;
    /** Calls that ended before this are missing, if any are. */
    keptFrom?: number;
    from: number;
    to: number;
    /** Where each depth begins in the lists below, and where the last ends. */
    rows: number[];
    starts: Float64Array;
    ends: Float64Array;
    zones: Uint32Array;
    areOpen: Uint8Array;
}

class Numbers {
    at = 0;
    constructor(readonly bytes: Uint8Array) {}

    /** Shifts would cut it to 32 bits. */
    next(): number {
        let number = 0;
        for (let scale = 1; ; scale *= 128) {
            const byte = this.bytes[this.at++];
            number += (byte & 127) * scale;
            if (!(byte & 128)) return number;
        }
    }
}

/** Looks ahead, and leaves the numbers where they were. */
function placeRows(numbers: Numbers, count: number): number[] {
    const first = numbers.at;
    const rows = [0];
    for (let i = 0; i < count; i++) {
        for (let skipped = 0; skipped < 3; skipped++) numbers.next();
        const after = (numbers.next() >> 1) + 1;
        rows[after] = (rows[after] ?? 0) + 1;
    }
    for (let depth = 1; depth < rows.length; depth++) rows[depth] += rows[depth - 1];
    numbers.at = first;
    return rows;
}

function decodeTrack(numbers: Numbers): Track {
    const thread = numbers.next();
    const slowCall = numbers.next();
    const isCut = numbers.next();
    const count = numbers.next();
    const rows = placeRows(numbers, count);
    const free = [...rows];
    const starts = new Float64Array(count);
    const ends = new Float64Array(count);
    const zones = new Uint32Array(count);
    const areOpen = new Uint8Array(count);
    let firstEnd = Infinity;
    for (let i = 0, start = 0; i < count; i++) {
        start += numbers.next();
        const end = start + numbers.next();
        const zone = numbers.next();
        const depthAndOpen = numbers.next();
        const at = free[depthAndOpen >> 1]++;
        starts[at] = start;
        ends[at] = end;
        zones[at] = zone;
        areOpen[at] = depthAndOpen & 1;
        firstEnd = Math.min(firstEnd, end);
    }
    return {
        thread,
        slowCall,
        keptFrom: isCut ? firstEnd : undefined,
        from: starts[0],
        to: ends[rows[1] - 1],
        rows,
        starts,
        ends,
        zones,
        areOpen,
    };
}

export function decodeTracks(buffer: ArrayBuffer): Track[] {
    const numbers = new Numbers(new Uint8Array(buffer));
    const tracks = [];
    while (numbers.at < numbers.bytes.length) tracks.push(decodeTrack(numbers));
    return tracks;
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
