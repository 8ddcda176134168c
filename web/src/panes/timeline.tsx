// The timeline: each thread's latest calls, or one of the kept slow calls.
import { useMemo } from "preact/hooks";
import { Chart } from "../charts/chart";
import { type Range, parseRange, rangeText } from "../charts/scene";
import { TimelineScene, gapsOf } from "../charts/timeline_scene";
import type { SlowCall } from "../data/documents";
import { holdsThread } from "../data/scopes";
import type { Track } from "../data/tracks";
import { count } from "../quantity";
import { NO_MOMENT } from "../selection";
import { type Pane, type View, measureOfTracks, stretchOfFrame } from "../view";
import { Switch, ZoneName } from "../widgets/parts";
import { hasEnded } from "./status";

const MOST_SLOW_CALLS_LISTED = 200;

/** What the thread's latest calls lack of the picked frame. */
function lackOfFrame(view: View, track: Track): "all" | "part" | "off" | undefined {
    const [from, to] = stretchOfFrame(view) ?? [];
    const { process } = view.overview.threads[track.thread];
    if (from === undefined || to === undefined || process !== view.frames?.process)
        return undefined;
    if ((track.keptFrom ?? 0) >= to) return "all";
    if (gapsOf(view, track).some((gap) => gap[0] < to && gap[1] > from)) return "off";
    return (track.keptFrom ?? 0) > from ? "part" : undefined;
}

function describeLack(view: View, latest: Track[], shown: Track[]): string {
    const lacks = latest.map((track) => lackOfFrame(view, track));
    const frame = `frame ${count(view.frame)}`;
    if (view.frame > 0 && shown[0].slowCall) return `Of ${frame}, only this slow call was kept.`;
    if (lacks.includes("off"))
        return `The calls of ${frame} were not all kept: the timeline was off.`;
    if (lacks.includes("all"))
        return `The calls of ${frame} were not kept. The timeline holds only later ones.`;
    return lacks.includes("part") ? `The first calls of ${frame} were not kept.` : "";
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
    const frame = tracks[0].slowCall ? undefined : stretchOfFrame(view);
    if (frame) {
        const isWhole = tracks.every((track) => !lackOfFrame(view, track));
        const margin = isWhole ? (frame[1] - frame[0]) / 20 : 0;
        return [frame[0] - margin, frame[1] + margin];
    }
    const kept = tracks.reduce(
        (first, track) => Math.min(first, track.keptFrom ?? first),
        Infinity,
    );
    return kept < extent[1] ? [kept, extent[1]] : extent;
}

function NoTimeline({ view }: Pane) {
    const measure = measureOfTracks(view);
    if (measure && !view.measure.hasTracks)
        return (
            <p class="empty">
                There is no timeline of {view.measure.name}.{" "}
                <button onClick={() => view.select({ measure })}>Show {measure}</button>
            </p>
        );
    if (view.states.some(({ hasTimeline }) => hasTimeline))
        return <p class="empty">The timeline holds no calls here.</p>;
    return (
        <p class="empty">
            This profile has no timeline. Record one with <code>lapse run --timeline</code>, and
            keep the slowest calls with <code>--slow NAME=DURATION</code>.
        </p>
    );
}

function Tracks({ view, tracks }: Pane & { tracks: Track[] }) {
    const scene = useMemo(() => new TimelineScene(tracks, view), [tracks, view]);
    return (
        <Chart
            view={view}
            label="Timeline"
            scene={scene}
            range={parseRange(view.selection.range) ?? homeRange(view, tracks, scene.extent)}
            onRange={(range) => view.select({ range: rangeText(range) })}
        />
    );
}

function SlowCalls({ view, calls }: Pane & { calls: SlowCall[] }) {
    const { slowCall, frame, select, cost } = view;
    return (
        <nav class="slow-calls" aria-label="Slow calls">
            <button aria-pressed={!slowCall && frame === 0} onClick={() => select(NO_MOMENT)}>
                Latest calls
            </button>
            <h3>Slow calls</h3>
            {calls.slice(0, MOST_SLOW_CALLS_LISTED).map((call) => (
                <button
                    aria-pressed={call === slowCall}
                    title={`${view.zones[call.zone].label}, which began at ${cost(call.from)}`}
                    onClick={() => select({ ...NO_MOMENT, slow: call.key })}
                >
                    <ZoneName zone={view.zones[call.zone]} /> <span>{cost(call.length)}</span>
                </button>
            ))}
            {calls.length > MOST_SLOW_CALLS_LISTED && (
                <p class="muted">and {count(calls.length - MOST_SLOW_CALLS_LISTED)} faster ones</p>
            )}
        </nav>
    );
}

export function TimelinePane({ view }: Pane) {
    const { overview, selection, select } = view;
    const { chosen } = view.scopes;
    const [latest, slow] = useMemo(() => {
        const inScope = view.tracks?.filter(({ thread }) => holdsThread(chosen, thread)) ?? [];
        return [false, true].map((is) => inScope.filter(({ slowCall }) => slowCall > 0 === is));
    }, [view.tracks, chosen.first, chosen.count]);
    const slowTrack = slowTrackToShow(view, latest, slow);
    const tracks = useMemo(() => (slowTrack ? [slowTrack] : latest), [slowTrack, latest]);
    if (!view.measure.hasTracks) return <NoTimeline view={view} />;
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
    const lack = tracks.length > 0 && describeLack(view, latest, tracks);
    return (
        <>
            <div class="tools">
                {selection.range && (
                    <button onClick={() => select({ range: "" })}>Reset zoom</button>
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
                    {lack && (
                        <p class="notice" role="status">
                            {lack}
                        </p>
                    )}
                    {tracks.length === 0 ? (
                        <NoTimeline view={view} />
                    ) : (
                        <Tracks view={view} tracks={tracks} />
                    )}
                </div>
            </div>
        </>
    );
}
