// What every pane is given.
import type { Order } from "./data/connection";
import type { Find, Measure, ProcessState, Stretch, Zone } from "./data/documents";
import type { Snapshot } from "./data/reading";
import { holdsThread, labelOfProcess } from "./data/scopes";
import { count } from "./quantity";
import type { Select, Selection } from "./selection";
import type { Theme } from "./theme";

/**
 * The chart is to zoom to the selected zone: at any rate, or only if it is too small to read. Or
 * the timeline is to go to the first label that the search finds.
 */
export type Errand = "go to zone" | "open link" | "go to match";

export interface View extends Snapshot {
    /** Its subject and its pane are those on screen, even while other figures are on their way. */
    selection: Selection;
    select: Select;
    order: (order: Order) => void;
    /** For each of `processes`, how it is now. */
    states: ProcessState[];
    theme: Theme;
    /** The selected zone. */
    zone?: Zone;
    /** For each zone, whether the search finds it; undefined while there is no search. */
    found?: boolean[];
    errand?: Errand;
    setErrand: (errand?: Errand) => void;
    /** A figure of the measure that is shown. */
    cost: (value: number) => string;
    /** A length on the timeline. */
    time: (value: number) => string;
}

export interface Pane {
    view: View;
}

/** Frames and calls can be shown in this measure. */
export function measureOfTracks({ overview }: View): string | undefined {
    return overview.measures.find(hasTimeline)?.name;
}

export function hasTimeline({ hasTracks, isTraced }: Measure): boolean {
    return hasTracks || isTraced;
}

/** As far as can be told without reading the timeline. */
export function mayHaveLabels({ measure, processes, overview }: View): boolean {
    const hasCalls = processes.some((one) => one.hasTimeline) || overview.slowCalls.length > 0;
    return measure.isTraced || (measure.hasTracks && hasCalls);
}

/** Its calls are then only runs of samples. */
export function isSampled({ overview }: View, thread: number): boolean {
    return overview.processes[overview.threads[thread].process].clock === "";
}

/** The list that the keys step through. */
export function findsToStep({ matches, slowest }: View): Find[] {
    return (matches?.finds.length ? matches : slowest)?.finds ?? [];
}

export function pickedFind({ matches, slowest, selection }: View): Find | undefined {
    const all = [...(matches?.finds ?? []), ...(slowest?.finds ?? [])];
    return all.find(({ key }) => key === selection.call);
}

/** Whether the pane that is open has boxes to go to. */
export function showsChart({ selection: { pane }, measure, tracks, scopes }: View): boolean {
    if (pane !== "timeline") return pane === "" || pane === "bottom-up";
    return (
        hasTimeline(measure) && !!tracks?.some(({ thread }) => holdsThread(scopes.chosen, thread))
    );
}

/** Zones that the search does not find fade. */
export function fillOf(view: View, zone: number): string {
    return view.found && !view.found[zone] ? view.theme.faded : view.theme.zone(view.zones[zone]);
}

export function stretchOfFrame({ frames, frame }: View): Stretch | undefined {
    if (!frames || frame === 0) return undefined;
    const start = frames.starts[frame - frames.first];
    return [start, start + frames.lengths[frame - frames.first]];
}

/** The first and the last of the kept frames that the figures are of, or lie in. */
export function framesOfMoment({ frames, frame, slowCall, overview }: View): Stretch | undefined {
    if (!slowCall) return frame === 0 ? undefined : [frame, frame];
    if (frames?.process !== overview.threads[slowCall.thread].process) return undefined;
    const { from, length } = slowCall;
    // A zone around a whole frame reaches a little into its neighbours.
    const inside = frames.lengths.flatMap((own, i) => {
        const start = frames.starts[i];
        const shared = Math.min(start + own, from + length) - Math.max(start, from);
        return shared > 0 && shared >= Math.min(own, length) / 10 ? [frames.first + i] : [];
    });
    return inside.length > 0 ? [inside[0], inside[inside.length - 1]] : undefined;
}

/** Such as "frame 7". It is empty for the whole run. */
export function nameOfMoment(view: View): string {
    const { frame, frameSet, slowCall, stretch, processes, overview, scopes } = view;
    if (stretch) return `the stretch of ${view.time(stretch[1] - stretch[0])}`;
    const isOneOfSeveral = overview.processes.length > 1 && scopes.chosen.process === undefined;
    const owner = isOneOfSeveral ? ` of ${labelOfProcess(processes[0])}` : "";
    if (slowCall) return `the slow call of ${view.cost(slowCall.length)}${owner}`;
    const set = frameSet?.name ? ` of “${frameSet.name}”` : "";
    return frame === 0 ? "" : `frame ${count(frame)}${set}${owner}`;
}
