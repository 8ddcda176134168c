// What the figures are of as a whole: its facts, its processes, and the zones that its threads are in.
import { holdsThread, labelOfProcess } from "../data/scopes";
import { count, plural } from "../quantity";
import { NO_MOMENT } from "../selection";
import { type Pane, type View, measureOfTracks, nameOfMoment, stretchOfFrame } from "../view";
import { type Fact, Facts, LabelLine, List, ZoneButton } from "../widgets/parts";

const MOST_LISTED = 50;
const MOST_OPEN_ZONES = 12;
const MOST_MESSAGES = 8;

/** The innermost first. */
function OpenZones({ view }: Pane) {
    const threads = view.overview.threads.filter(
        ({ open }, i) => open.length > 0 && holdsThread(view.scopes.chosen, i),
    );
    return threads.slice(0, MOST_LISTED).map(({ label, open }) => (
        <List
            label={`Open in ${label}`}
            headings={[label, "open for"]}
            items={[...open].reverse()}
            most={MOST_OPEN_ZONES}
            cells={(call) => [
                <td>
                    <ZoneButton view={view} zone={view.zones[call.zone]} />
                    <LabelLine label={call} />
                </td>,
                <td>{call.time}</td>,
            ]}
        />
    ));
}

function LastMessages({ view }: Pane) {
    const messages = view.overview.threads
        .flatMap(({ label, messages }, i) =>
            holdsThread(view.scopes.chosen, i) ? messages.map((one) => ({ ...one, label })) : [],
        )
        .sort((a, b) => b.time - a.time);
    if (messages.length === 0) return null;
    return (
        <List
            label="Last messages"
            headings={["Last messages", "at"]}
            items={messages.slice(0, MOST_MESSAGES)}
            most={MOST_MESSAGES}
            cells={(message) => [
                <td title={message.label}>
                    <LabelLine label={message} />
                </td>,
                <td>{view.time(message.time)}</td>,
            ]}
        />
    );
}

function SlowCalls({ view }: Pane) {
    const { overview, scopes, select } = view;
    const kept = overview.slowCalls.filter(({ thread }) => holdsThread(scopes.chosen, thread));
    if (kept.length === 0) return null;
    const measure = view.measure.hasTracks ? view.selection.measure : measureOfTracks(view);
    return (
        <button
            onClick={() => select({ ...NO_MOMENT, pane: "timeline", slow: kept[0].key, measure })}
        >
            Show {plural(kept.length, "slow call")}
        </button>
    );
}

function ownCostOf({ figures: { ownCost, leftOut }, cost }: View): Fact[] {
    const estimate = (ownCost ?? 0) - leftOut;
    return [
        ["lapse's own, left out", leftOut ? cost(leftOut) : ""],
        ["lapse's own", ownCost && estimate > 0 ? `≈ ${cost(ownCost)}` : ""],
    ];
}

const nameOfSum = ({ measure }: View) => (measure.hasTracks ? "in zones" : "in all");

function Notes({ notes }: { notes: string[] }) {
    return notes.map((text) => <p class="muted">{text}</p>);
}

function factsOfRun(view: View): Fact[] {
    const { overview, figures, scopes, run, processes } = view;
    const runs = figures.comparison ? (overview.sides?.[1].runs ?? 1) : 1;
    const whole = figures.comparison?.wholes[1] ?? figures.paths.inZones;
    const threads = overview.threads.filter((_, i) => holdsThread(scopes.chosen, i));
    const distinct = (fact: "engine" | "clock") =>
        [...new Set(processes.map((process) => process[fact]))].filter(Boolean).join(", ");
    // Only a process has a number of samples, and in repeated runs these would be sums.
    const sums: Fact[] = [
        ["threads", count(threads.reduce((sum, one) => sum + one.count, 0))],
        ["samples", run.samples && !scopes.thread ? count(run.samples) : ""],
    ];
    return [
        runs > 1 ? ["runs", count(runs)] : ["elapsed", run.elapsed],
        [nameOfSum(view), view.cost(whole)],
        ...(runs > 1 ? [] : sums),
        ["engine", distinct("engine")],
        ["clock", distinct("clock")],
        ["call paths", count(figures.paths.zone.length)],
        ...ownCostOf(view),
    ];
}

function MomentPane({ view }: Pane) {
    const { slowCall, stretch, figures, overview, selection, cost, time } = view;
    const name = nameOfMoment(view);
    const ofCall = slowCall && [slowCall.from, slowCall.from + slowCall.length];
    const [from, to] = ofCall ?? stretch ?? stretchOfFrame(view) ?? [0, 0];
    const length = view.frames?.lengths[view.frame - view.frames.first] ?? to - from;
    return (
        <>
            <header>
                <h2>{name[0].toUpperCase() + name.slice(1)}</h2>
            </header>
            {slowCall && (
                <p>
                    <ZoneButton view={view} zone={view.zones[slowCall.zone]} />{" "}
                    <span class="muted">on {overview.threads[slowCall.thread].label}</span>
                    <LabelLine label={slowCall} />
                </p>
            )}
            <Facts
                facts={[
                    [stretch ? "lasted" : "took", time(length)],
                    ["began at", to > 0 ? time(from) : ""],
                    [nameOfSum(view), slowCall ? "" : cost(figures.paths.inZones)],
                    ...ownCostOf(view),
                ]}
            />
            {stretch && selection.pane === "timeline" && (
                <button onClick={() => view.select({ pane: "", zoom: "" })}>
                    Show its flame graph
                </button>
            )}
            <button onClick={() => view.select(NO_MOMENT)}>Show the whole run</button>
        </>
    );
}

export function RunPane({ view }: Pane) {
    const { overview, figures, run, processes, states } = view;
    if (processes.length === 0)
        return <p class="muted">None of your processes has a profile yet.</p>;
    if (nameOfMoment(view)) return <MomentPane view={view} />;
    return (
        <>
            <header>
                <h2 class="whole-name">
                    {figures.comparison ? `After: ${overview.sides?.[1].source}` : "Run"}
                </h2>
            </header>
            <Facts facts={factsOfRun(view)} />
            <Notes notes={run.notes} />
            <SlowCalls view={view} />
            <List
                label="Processes"
                headings={["Processes", "state"]}
                items={processes}
                most={MOST_LISTED}
                cells={(process, at) => [
                    <td title={process.command}>{labelOfProcess(process)}</td>,
                    <td>
                        {states[at].state === "unknown" && overview.isLive
                            ? "ended"
                            : states[at].state}
                    </td>,
                ]}
            />
            <OpenZones view={view} />
            <LastMessages view={view} />
            {!!run.notesBefore?.length && (
                <section class="notes" aria-label="Before">
                    <h2 class="whole-name">Before: {overview.sides?.[0].source}</h2>
                    <Notes notes={run.notesBefore} />
                </section>
            )}
            <p class="muted">Select a zone to see its figures, its callers and its callees.</p>
        </>
    );
}
