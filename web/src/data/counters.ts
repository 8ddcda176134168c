// Counters over time: by their own track, by frame, or else as a live process is watched.
import { useMemo } from "preact/hooks";
import type { Counter, CounterValue, Frames, Overview } from "./documents";
import type { Snapshot } from "./reading";

const MOST_SAMPLES = 1024;
/** No line is drawn across a longer time in which the page did not look. */
const LONGEST_WAIT_S = 3;

/** `last` is null where the counter was not set or not seen. It may be NaN or infinite. */
export interface Point {
    place: number;
    last: number | null;
    min: number;
    max: number;
    /** It only carries the value before it up to the next change. */
    isHeld?: boolean;
}

/** Its places are frames' numbers, times on the timeline, or seconds since the page first saw it. */
export interface Series {
    by: "frame" | "change" | "reading";
    points: Point[];
}

const watched = new Map<string, { start: number; counter: Counter; points: Point[] }>();

/** A clear starts it anew. */
export function keyOf(overview: Overview, counter: Counter): string {
    const { key, clearedAt } = overview.processes[counter.process];
    return `${key} ${clearedAt} ${counter.name}`;
}

const gapAt = (place: number): Point => ({ place, last: null, min: NaN, max: NaN });

/** Keeps each reading's values, whichever pane is shown. */
export function useCounterSamples(overview: Overview) {
    useMemo(() => {
        const now = performance.now() / 1000;
        const earlier = new Map(watched);
        watched.clear();
        for (const counter of overview.counters) {
            const key = keyOf(overview, counter);
            const {
                start,
                counter: was,
                points,
            } = earlier.get(key) ?? { start: now, counter, points: [] };
            const [place, last, previous] = [now - start, Number(counter.last), points.at(-1)];
            // A new extreme was reached between the two readings.
            const [min, max] = (["min", "max"] as const).map((end) =>
                counter[end] === was[end] ? last : Number(counter[end]),
            );
            const gap =
                previous && place - previous.place > LONGEST_WAIT_S ? [gapAt(place - 1)] : [];
            const hasEnded = overview.processes[counter.process].state !== "running";
            const added =
                hasEnded && was.last === counter.last ? [] : [...gap, { place, last, min, max }];
            watched.set(key, {
                start,
                counter,
                points: [...points, ...added].slice(-MOST_SAMPLES),
            });
        }
    }, [overview]);
}

/** A value holds until the next change. */
function pointsOfChanges(changes: CounterValue[][]): Point[] {
    return changes.flatMap((change, i) => {
        const [place, last, min, max] = change.map(Number);
        const held = Number(changes[i - 1]?.[1]);
        const before = { place: place - 0.5, last: held, min: held, max: held, isHeld: true };
        return [...(i > 0 ? [before] : []), { place, last, min, max }];
    });
}

function pointsOfFrames(overview: Overview, frames: Frames, counter: Counter): Point[] {
    const at = overview.counters
        .filter(({ process }) => process === frames.process)
        .indexOf(counter);
    return frames.counters.map((row, i) => {
        const values = row[at];
        if (values === null) return gapAt(frames.first + i);
        const [last, min = last, max = last] = [values].flat().map(Number);
        return { place: frames.first + i, last, min, max };
    });
}

/** By frame if it can be, unless its changes go back further and no frame is picked. */
export function seriesOf(
    { overview, frames, frame, measure, changes }: Snapshot,
    counter: Counter,
): Series {
    const own = changes?.[overview.counters.indexOf(counter)] ?? [];
    if (frames?.process === counter.process) {
        const points = pointsOfFrames(overview, frames, counter);
        const reachesFurther = measure.isTraced && frames.first > 1 && !frame;
        if (own.length === 0 || (!reachesFurther && points.some(({ last }) => last !== null)))
            return { by: "frame", points };
    }
    if (own.length > 0) return { by: "change", points: pointsOfChanges(own) };
    return { by: "reading", points: watched.get(keyOf(overview, counter))?.points ?? [] };
}
