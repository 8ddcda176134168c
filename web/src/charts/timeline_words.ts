// What the timeline says of its tracks and items.
import { labelInWords } from "../data/labels";
import { labelOfProcess } from "../data/scopes";
import { IS_MERGED, IS_OPEN, IS_WAIT, type Track, firstAbove, restOf } from "../data/tracks";
import { count, mark, roundStep } from "../quantity";
import { type View, isSampled } from "../view";
import { type Description, type Fact, factsOfLabel } from "../widgets/parts";
import type { Caption } from "./painter";

export function titleOfTrack({ overview }: View, { kind, thread, frameSet }: Track): string {
    const { label, process } = overview.threads[thread];
    if (kind !== "frames") return label;
    const owner = overview.processes[process];
    const name = owner.frameSets.find(({ id }) => id === frameSet)?.name;
    const of = overview.processes.length > 1 ? ` of ${labelOfProcess(owner)}` : "";
    return `frames${name ? ` "${name}"` : ""}${of}`;
}

/** What its items are, in the plural. */
export function itemsOfTrack(view: View, { kind, thread }: Track): string {
    return kind === "calls" && isSampled(view, thread) ? "stacks" : kind;
}

/** The words on its box. */
export function captionOf(view: View, track: Track, at: number): Caption {
    const flags = track.flags[at];
    const rest = restOf(track, at);
    if (track.kind === "frames") return [view.time(rest.busy), ""];
    return [flags & IS_WAIT ? "waiting" : view.zones[track.zones[at]].label, labelInWords(rest)];
}

export function describeItem(view: View, track: Track, depth: number, at: number): Description {
    const [from, to, flags] = [track.starts[at], track.ends[at], track.flags[at]];
    const rest = restOf(track, at);
    // A wait lies below the call that waited.
    const call =
        flags & IS_WAIT && depth > 0
            ? firstAbove(track.ends, from, track.rows[depth - 1], track.rows[depth] - 1)
            : at;
    const zone = track.kind === "calls" ? view.zones[track.zones[call]].label : "";
    const time = mark(from, roundStep((to - from || from / 1e4) / 10), view.overview.clock.scale);
    if (flags & IS_MERGED) {
        const items = flags & IS_WAIT ? "waits" : itemsOfTrack(view, track);
        const facts: Fact[] = [
            ["the longest in", zone],
            ["together", track.kind === "messages" ? "" : view.time(rest.busy)],
            ["from", time],
        ];
        return { title: `${count(rest.count)} ${items}, too close to draw`, facts };
    }
    if (track.kind === "messages") return { title: rest.text ?? "", facts: [["message at", time]] };
    const lasted = (words: string): Fact[] => [
        [flags & IS_OPEN ? "still open after" : words, view.time(to - from)],
        ["began at", time],
    ];
    if (track.kind === "frames") return { title: "Frame", facts: lasted("took") };
    if (flags & IS_WAIT) {
        const facts: Fact[] = [["cause", rest.text ?? ""], ...lasted("for about")];
        return { title: `Waiting in ${zone}`, facts };
    }
    const words = isSampled(view, track.thread) ? "on the stack for about" : "took";
    return { title: zone, facts: [...factsOfLabel(rest), ...lasted(words)] };
}
