// Counters over time: by their own track, by frame, or else as a live process is watched.
import { useMemo } from "preact/hooks";
import type { Counter, Frames, Overview } from "./documents";

const MOST_SAMPLES = 1024;
/** No line is drawn across a longer time in which the page did not look. */
const LONGEST_WAIT_S = 3;

/** `last` is null where the counter was not set or not seen. It may be NaN or infinite. */
export interface Point {
    place: number;
    last: number | null;
    min: number;
    max: number;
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
function pointsOfChanges(changes: number[][]): Point[] {
    return changes.flatMap(([place, last, min, max], i) => {
        const held = i > 0 ? changes[i - 1][1] : 0;
        return [
            { place: place - 1e-9, last: held, min: held, max: held },
            { place, last, min, max },
        ];
    });
}

export function pointsOf(
    overview: Overview,
    frames: Frames | undefined,
    counter: Counter,
): Point[] {
    if (counter.changes.length > 0)
        return pointsOfChanges(counter.changes.map((change) => change.map(Number)));
    if (frames?.process !== counter.process)
        return watched.get(keyOf(overview, counter))?.points ?? [];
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
