// Finds single calls in tracks that the page holds whole. For a large trace, the server does it.
import type { Find } from "./documents";
import { matcherOf } from "./labels";
import { HAS_LABEL, IS_OPEN, IS_WAIT, type Track, forEachItem, restOf } from "./tracks";

/** A list has one more if there are more. */
export const MOST_FINDS = 200;

type Order = (a: Find, b: Find) => number;

/** A slow call's track repeats what its thread's latest calls may still have. */
function withoutRepeats(finds: Find[]): Find[] {
    const identity = ({ thread, zone, from, to }: Find) => `${thread} ${zone} ${from} ${to}`;
    const latest = new Set(finds.filter(({ slowCall }) => !slowCall).map(identity));
    return finds.filter((find) => {
        const isRepeat = find.slowCall > 0 && latest.has(identity(find));
        latest.add(identity(find));
        return !isRepeat;
    });
}

/** The first of the wanted items in that order. Its memory does not grow with their number. */
function gather(tracks: Track[], isWanted: (track: Track, at: number) => boolean, order: Order) {
    let finds: Find[] = [];
    const trim = () => withoutRepeats(finds.sort(order)).slice(0, MOST_FINDS + 1);
    let last: Find | undefined;
    for (const track of tracks) {
        const { thread, slowCall, kind, zones, starts, ends, flags } = track;
        forEachItem(track, (at, depth) => {
            if (!isWanted(track, at)) return;
            const [zone, from, to] = [zones[at], starts[at], ends[at]];
            const [isMessage, isWait] = [kind === "messages", !!(flags[at] & IS_WAIT)];
            const find = { key: "", thread, slowCall, zone, depth, from, to, isMessage, isWait };
            if (last && order(find, last) > 0) return;
            if (finds.push({ ...find, ...restOf(track, at) }) < 4 * MOST_FINDS) return;
            last = (finds = trim()).at(MOST_FINDS);
        });
    }
    return trim();
}

const earliestFirst: Order = (a, b) => a.from - b.from;

export function findLabels(tracks: Track[], search: string): Find[] {
    const fits = matcherOf(search);
    return gather(
        tracks,
        (track, at) => !!(track.flags[at] & HAS_LABEL) && fits(restOf(track, at)),
        earliestFirst,
    );
}

export function findSlowest(tracks: Track[], zone: number): Find[] {
    return gather(
        tracks,
        ({ zones, flags }, at) => zones[at] === zone && !(flags[at] & IS_OPEN),
        (a, b) => b.to - b.from - (a.to - a.from) || earliestFirst(a, b),
    );
}
