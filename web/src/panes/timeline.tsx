// The timeline: a trace of the whole run, each thread's latest calls, or one of the kept slow calls.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Chart } from "../charts/chart";
import type { Range } from "../charts/scene";
import { gapsOf } from "../charts/timeline_drawing";
import { TimelineScene } from "../charts/timeline_scene";
import { isOneFile } from "../data/connection";
import type { SlowCall } from "../data/documents";
import { holdsThread } from "../data/scopes";
import type { Track } from "../data/tracks";
import { Windows } from "../data/windows";
import { count } from "../quantity";
import { NO_MOMENT, parseRange, rangeText } from "../selection";
import { type Pane, type View, hasTimeline, measureOfTracks, stretchOfFrame } from "../view";
import { LabelLine, Switch, ZoneName } from "../widgets/parts";
import { goToFind } from "./finds";
import { Alert, hasEnded } from "./status";

const MOST_SLOW_CALLS_LISTED = 200;

/** What the thread's latest calls lack of the picked frame. */
function lackOfFrame(view: View, track: Track): "all" | "part" | "off" | undefined {
    const [from, to] = stretchOfFrame(view) ?? [];
    const { process } = view.overview.threads[track.thread];
    if (from === undefined || to === undefined || process !== view.frames?.process)
        return undefined;
    if (track.kind !== "calls") return undefined;
    if ((track.keptFrom ?? 0) >= to) return "all";
    if (gapsOf(view, track).some((gap) => gap[0] < to && gap[1] > from)) return "off";
    return (track.keptFrom ?? 0) > from ? "part" : undefined;
}

const showsSlowCall = (tracks: Track[]) => tracks.some(({ slowCall }) => slowCall);

function describeLack(view: View, latest: Track[], shown: Track[]): string {
    const lacks = latest.map((track) => lackOfFrame(view, track));
    const frame = `frame ${count(view.frame)}`;
    if (view.frame > 0 && showsSlowCall(shown)) return `Of ${frame}, only this slow call was kept.`;
    if (lacks.includes("off"))
        return `The calls of ${frame} were not all kept: the timeline was off.`;
    if (lacks.includes("all"))
        return `The calls of ${frame} were not kept. The timeline holds only later ones.`;
    if (lacks.includes("part")) return `The first calls of ${frame} were not kept.`;
    const hasCalls = shown.some(({ kind }) => kind === "calls");
    return hasCalls ? "" : "No calls were kept here. lapse run --timeline or --trace keeps them.";
}

/** What one file lacks of a trace. */
function describeOmission({ measure, time }: View, tracks: Track[]): string {
    if (!isOneFile || !measure.isTraced) return "";
    const resolution = tracks.reduce((most, track) => Math.max(most, track.resolution), 0);
    const merged = `This file merges calls and messages that are shorter than ${time(resolution)}, and leaves out their labels, the search for labels, the slowest calls and`;
    return `${resolution ? merged : "This file holds every call, but not"} the figures of a stretch. lapse serve on the trace has it all.`;
}

/** The one that was chosen, or the one that lies in a picked frame which the latest calls lack. */
function slowTrackToShow(view: View, latest: Track[], slow: Track[]): Track | undefined {
    const { slowCall } = view;
    if (slowCall)
        return slow.find((one) => one.thread === slowCall.thread && one.slowCall === slowCall.item);
    const [from, to] = stretchOfFrame(view) ?? [0, 0];
    return slow.find(
        (call) =>
            Math.min(call.to, to) - Math.max(call.from, from) > (call.to - call.from) / 2 &&
            latest.some((track) => track.thread === call.thread && lackOfFrame(view, track)),
    );
}

/** It opens on a picked frame, or else where calls were kept. */
function homeRange(view: View, tracks: Track[], extent: Range): Range {
    const frame = showsSlowCall(tracks) ? undefined : stretchOfFrame(view);
    if (frame) {
        const isWhole = tracks.every((track) => !lackOfFrame(view, track));
        const margin = isWhole ? (frame[1] - frame[0]) / 20 : 0;
        return [frame[0] - margin, frame[1] + margin];
    }
    const kept = tracks.reduce(
        (first, track) => Math.min(first, track.keptFrom ?? first),
        Infinity,
    );
    if (tracks.some(({ kind, from }) => kind === "messages" && from < kept)) return extent;
    return kept < extent[1] ? [kept, extent[1]] : extent;
}

function NoTimeline({ view }: Pane) {
    const measure = measureOfTracks(view);
    if (measure && !hasTimeline(view.measure))
        return (
            <p class="empty">
                There is no timeline of {view.measure.name}.{" "}
                <button onClick={() => view.select({ measure })}>Show {measure}</button>
            </p>
        );
    if (view.measure.isTraced || view.states.some((state) => state.hasTimeline))
        return <p class="empty">The timeline holds no calls here.</p>;
    return (
        <p class="empty">
            This profile has no timeline. Keep the latest calls with{" "}
            <code>lapse run --timeline</code>, all of them with <code>--trace</code>, and the
            slowest calls with <code>--slow NAME=DURATION</code>.
        </p>
    );
}

/** The chart can go only to what it holds, so these errands go by the lists of calls. */
function useErrand(view: View, isMerged: boolean): boolean {
    const { errand, matches, slowest, zone, selection } = view;
    const isOwn = errand === "go to match" || (errand === "go to zone" && isMerged && !isOneFile);
    const isReady =
        errand === "go to match"
            ? matches?.search === selection.search.trim() && !matches.isPending
            : slowest?.zone === zone?.id;
    const willNeverBe = view.faults.length > 0 || (isMerged && isOneFile) || !(zone ?? view.found);
    useLayoutEffect(() => {
        if (!isOwn || !(isReady || willNeverBe)) return;
        const first = (errand === "go to match" ? matches : slowest)?.finds.at(0);
        view.setErrand(undefined);
        if (first && isReady) goToFind(view, first);
    });
    return isOwn;
}

function selectStretch({ select }: View, [from, to]: Range) {
    const stretch = rangeText([Math.floor(from), Math.ceil(to)]);
    select({ frame: "", slow: "", zoom: "", stretch });
}

const hasStretches = ({ measure }: View) => measure.isTraced && !isOneFile;

function Tracks({ view, tracks }: Pane & { tracks: Track[] }) {
    const [changes, setChanges] = useState(0);
    const windows = useMemo(() => new Windows(() => setChanges((n) => n + 1)), [view.tracks]);
    const scene = useMemo(() => new TimelineScene(tracks, windows, view), [tracks, view, changes]);
    const range = parseRange(view.selection.range) ?? homeRange(view, tracks, scene.extent);
    const onSweep = (stretch: Range) => {
        // The view stays, though the frame that it opened on is let go.
        if (view.frame > 0) view.select({ range: rangeText(range) });
        selectStretch(view, stretch);
    };
    return (
        <>
            <Alert text={windows.fault && `Short calls stay merged here. ${windows.fault}`} />
            <Chart
                view={view}
                label="Timeline"
                scene={scene}
                range={range}
                onRange={(next) => view.select({ range: rangeText(next) })}
                onSweep={hasStretches(view) && !showsSlowCall(tracks) ? onSweep : undefined}
            />
        </>
    );
}

function SlowCalls({ view, calls }: Pane & { calls: SlowCall[] }) {
    const { slowCall, frame, select, time } = view;
    return (
        <nav class="slow-calls calls" aria-label="Slow calls">
            <button aria-pressed={!slowCall && frame === 0} onClick={() => select(NO_MOMENT)}>
                {view.measure.isTraced ? "Whole run" : "Latest calls"}
            </button>
            <h3>Slow calls</h3>
            {calls.slice(0, MOST_SLOW_CALLS_LISTED).map((call) => (
                <button
                    aria-pressed={call === slowCall}
                    title={`${view.zones[call.zone].label}, which began at ${time(call.from)}`}
                    onClick={() => select({ ...NO_MOMENT, slow: call.key })}
                >
                    <ZoneName zone={view.zones[call.zone]} /> <span>{time(call.length)}</span>
                    <LabelLine label={call} />
                </button>
            ))}
            {calls.length > MOST_SLOW_CALLS_LISTED && (
                <p class="muted">and {count(calls.length - MOST_SLOW_CALLS_LISTED)} faster ones</p>
            )}
        </nav>
    );
}

/** The chosen threads' tracks, and the frames of their process. */
function isInScope({ scopes: { chosen }, overview }: View, { kind, thread }: Track): boolean {
    const isOfProcess = kind === "frames" && overview.threads[thread].process === chosen.process;
    return isOfProcess || holdsThread(chosen, thread);
}

/** With the messages of its thread, if any falls into it. */
function tracksOfSlowCall(call: Track, latest: Track[]): Track[] {
    const messages = latest.filter(
        ({ kind, thread, from, to }) =>
            kind === "messages" && thread === call.thread && from <= call.to && to >= call.from,
    );
    return [...messages, call];
}

export function TimelinePane({ view }: Pane) {
    const { overview, selection, select } = view;
    const { chosen } = view.scopes;
    const [latest, slow] = useMemo(() => {
        const inScope = view.tracks?.filter((track) => isInScope(view, track)) ?? [];
        return [false, true].map((is) => inScope.filter(({ slowCall }) => slowCall > 0 === is));
    }, [view.tracks, chosen.first, chosen.count]);
    const slowTrack = slowTrackToShow(view, latest, slow);
    const tracks = useMemo(
        () => (slowTrack ? tracksOfSlowCall(slowTrack, latest) : latest),
        [slowTrack, latest],
    );
    const hasOwnErrand = useErrand(
        view,
        tracks.some(({ resolution }) => resolution > 0),
    );
    if (!hasTimeline(view.measure)) return <NoTimeline view={view} />;
    if (!view.tracks)
        return (
            <p class="empty">
                {view.faults.length > 0
                    ? "The timeline could not be read."
                    : "Reading the timeline…"}
            </p>
        );
    const calls = overview.slowCalls.filter(({ thread }) => holdsThread(chosen, thread));
    const isOn = view.states.at(0)?.hasTimeline;
    const remarks =
        tracks.length > 0
            ? [describeLack(view, latest, tracks), describeOmission(view, tracks)]
            : [];
    const range = parseRange(selection.range);
    return (
        <>
            <div class="tools">
                {hasStretches(view) && !slowTrack && !range && (
                    <span class="muted">Drag along the axis to select a stretch</span>
                )}
                {hasStretches(view) && !slowTrack && range && (
                    <button onClick={() => selectStretch(view, range)}>Select this stretch</button>
                )}
                {selection.range && (
                    <button onClick={() => select({ range: "", call: "" })}>Reset zoom</button>
                )}
                {overview.canSteer && !hasEnded(view) && (
                    <Switch onClick={() => view.order(isOn ? "timeline-off" : "timeline-on")}>
                        {isOn ? "Stop the timeline" : "Start the timeline"}
                    </Switch>
                )}
            </div>
            <div class="timeline">
                {calls.length > 0 && <SlowCalls view={view} calls={calls} />}
                <div class="tracks">
                    {remarks.filter(Boolean).map((remark) => (
                        <p class="notice" role="status">
                            {remark}
                        </p>
                    ))}
                    {tracks.length === 0 ? (
                        <NoTimeline view={view} />
                    ) : (
                        <Tracks
                            view={hasOwnErrand ? { ...view, errand: undefined } : view}
                            tracks={tracks}
                        />
                    )}
                </div>
            </div>
        </>
    );
}
