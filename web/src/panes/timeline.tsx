// The timeline: each thread's latest calls, or one of the kept slow calls.
import { useMemo } from "preact/hooks";
import { Chart } from "../charts/chart";
import { type Range, parseRange, rangeText } from "../charts/scene";
import { TimelineScene } from "../charts/timeline_scene";
import { holdsThread } from "../data/scopes";
import type { Track } from "../data/tracks";
import { type Pane, type View, measureOfTracks } from "../view";

const MOST_SLOW_CALLS_LISTED = 200;

function rangeOfFrame({ frames, frame }: View): Range | undefined {
    if (!frames || frame === 0) return undefined;
    return [frames.edges[frame - frames.first], frames.edges[frame - frames.first + 1]];
}

/** The one that was chosen, or the one that holds a picked frame which the latest calls lack. */
function slowCallToShow(view: View, latest: Track[], slow: Track[]): Track | undefined {
    const [from, to] = rangeOfFrame(view) ?? [];
    if (view.selection.slow) return slow[Number(view.selection.slow) - 1];
    if (from === undefined || to === undefined) return undefined;
    const isMissing = (thread: number) =>
        !latest.some((track) => track.thread === thread && (track.keptFrom ?? 0) <= from);
    return slow.find((call) => call.from < to && call.to > from && isMissing(call.thread));
}

/** It opens on a picked frame, or else where calls were kept. */
function homeRange(view: View, tracks: Track[], extent: Range): Range {
    const frame = tracks[0].isSlowCall ? undefined : rangeOfFrame(view);
    if (frame) {
        const margin = (frame[1] - frame[0]) / 20;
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
    if (view.overview.processes.some(({ hasTimeline }) => hasTimeline))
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
            onRange={(range, how) => view.select({ range: rangeText(range) }, how)}
        />
    );
}

export function TimelinePane({ view }: Pane) {
    const { overview, selection, select, cost } = view;
    const { chosen } = view.scopes;
    const [latest, slow] = useMemo(() => {
        const inScope = view.tracks?.filter(({ thread }) => holdsThread(chosen, thread)) ?? [];
        return [false, true].map((is) => inScope.filter(({ isSlowCall }) => isSlowCall === is));
    }, [view.tracks, chosen.first, chosen.count]);
    const shownCall = slowCallToShow(view, latest, slow);
    const tracks = useMemo(() => (shownCall ? [shownCall] : latest), [shownCall, latest]);
    if (!view.measure.hasTracks) return <NoTimeline view={view} />;
    if (!view.tracks) return <p class="empty">Reading the timeline…</p>;
    const isOn = overview.processes.at(0)?.hasTimeline;
    return (
        <>
            <div class="tools">
                {selection.range && (
                    <button onClick={() => select({ range: "" })}>Reset zoom</button>
                )}
                {overview.canSteer && (
                    <button onClick={() => view.order(isOn ? "timeline-off" : "timeline-on")}>
                        {isOn ? "Stop the timeline" : "Start the timeline"}
                    </button>
                )}
            </div>
            <div class="timeline">
                {slow.length > 0 && (
                    <nav class="slow-calls" aria-label="Slow calls">
                        <button
                            aria-pressed={!shownCall}
                            onClick={() => select({ slow: "", range: "", frame: "" })}
                        >
                            Latest calls
                        </button>
                        <h3>Slow calls</h3>
                        {slow.slice(0, MOST_SLOW_CALLS_LISTED).map((call, i) => (
                            <button
                                aria-pressed={call === shownCall}
                                title={`Began at ${cost(call.from)}`}
                                onClick={() => select({ slow: String(i + 1), range: "" })}
                            >
                                <span class="zone">{view.zones[call.zones[0]].label}</span>{" "}
                                <span>{cost(call.to - call.from)}</span>
                            </button>
                        ))}
                    </nav>
                )}
                {tracks.length === 0 ? (
                    <NoTimeline view={view} />
                ) : (
                    <Tracks view={view} tracks={tracks} />
                )}
            </div>
        </>
    );
}
