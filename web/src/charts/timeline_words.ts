// What the timeline says of its tracks and items.
import { labelInWords } from "../data/labels";
import { labelOfProcess } from "../data/scopes";
import { IS_MERGED, IS_OPEN, IS_WAIT, type Track, restOf } from "../data/tracks";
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
    // A wait's zone says its cause already.
    return [view.zones[track.zones[at]].label, flags & IS_WAIT ? "" : labelInWords(rest)];
}

export function describeItem(view: View, track: Track, at: number): Description {
    const [from, to, flags] = [track.starts[at], track.ends[at], track.flags[at]];
    const rest = restOf(track, at);
    const zone = track.kind === "calls" ? view.zones[track.zones[at]].label : "";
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
    // A sampled call is stored in pieces, of which a window has only those that it touches.
    const [low, high] = (isSampled(view, track.thread) && track.window) || [-Infinity, Infinity];
    const about = from <= low || to >= high ? "for at least" : "for about";
    const lasted = (words: string): Fact[] => [
        [flags & IS_OPEN ? "still open after" : words, view.time(to - from)],
        [from <= low ? "began by" : "began at", time],
    ];
    if (track.kind === "frames") return { title: "Frame", facts: lasted("took") };
    if (flags & IS_WAIT) return { title: zone, facts: lasted(about) };
    const words = isSampled(view, track.thread) ? `on the stack ${about}` : "took";
    return { title: zone, facts: [...factsOfLabel(rest), ...lasted(words)] };
}
