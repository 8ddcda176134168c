// The run as a whole: its warnings, its processes, and the zones that its threads are in.
import { holdsThread } from "../data/scopes";
import { count, plural } from "../quantity";
import { type Pane, measureOfTracks } from "../view";
import { Facts, List, ZoneButton } from "../widgets/parts";

const MOST_LISTED = 50;
const MOST_OPEN_ZONES = 12;

export function Warnings({ view }: Pane) {
    const warnings = view.measure.warnings.filter(({ isNote }) => !isNote);
    if (warnings.length === 0 || view.overview.processes.length === 0) return null;
    return (
        <details class="warnings" open={warnings.length <= 2}>
            <summary>{plural(warnings.length, "warning")}</summary>
            <ul>
                {warnings.map(({ text, code, count: times }) => (
                    <li>
                        {text} <code>{times > 1 ? `${code}, ${count(times)} times` : code}</code>
                    </li>
                ))}
            </ul>
        </details>
    );
}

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
            cells={({ zone, time }) => [
                <td>
                    <ZoneButton view={view} zone={view.zones[zone]} />
                </td>,
                <td>{time}</td>,
            ]}
        />
    ));
}

function SlowCalls({ view }: Pane) {
    const { overview, scopes, select } = view;
    const kept = overview.threadsOfSlowCalls.filter((i) => holdsThread(scopes.chosen, i)).length;
    if (kept === 0) return null;
    const measure = measureOfTracks(view);
    return (
        <button
            onClick={() => select({ pane: "timeline", slow: "1", zoom: "", range: "", measure })}
        >
            Show {plural(kept, "slow call")}
        </button>
    );
}

export function RunPane({ view }: Pane) {
    const { overview, figures, measure } = view;
    const { processes, threads, runs } = overview;
    if (processes.length === 0)
        return <p class="muted">None of your processes has a profile yet.</p>;
    const samples = processes.reduce((sum, one) => sum + one.samples, 0);
    const distinct = (fact: "engine" | "clock") =>
        [...new Set(processes.map((process) => process[fact]))].filter(Boolean).join(", ");
    return (
        <>
            <header>
                <h2>Run</h2>
            </header>
            <Facts
                facts={[
                    runs[1] > 1 ? ["runs", count(runs[1])] : ["elapsed", overview.elapsed],
                    ["in zones", view.cost(figures.paths.inZones)],
                    ["threads", count(threads.reduce((sum, one) => sum + one.count, 0))],
                    ["samples", samples ? count(samples) : ""],
                    ["engine", distinct("engine")],
                    ["clock", distinct("clock")],
                    ["call paths", view.frame ? "" : count(figures.paths.zone.length)],
                    ["lapse's own", figures.ownCost ? `≈ ${view.cost(figures.ownCost)}` : ""],
                ]}
            />
            {measure.warnings.map(({ isNote, text }) => isNote && <p class="muted">{text}</p>)}
            <SlowCalls view={view} />
            <List
                label="Processes"
                headings={["Processes", "state"]}
                items={processes}
                most={MOST_LISTED}
                cells={({ command, label, state }) => [
                    <td title={command}>{label}</td>,
                    <td>{state}</td>,
                ]}
            />
            <OpenZones view={view} />
            <p class="muted">Select a zone to see its figures, its callers and its callees.</p>
        </>
    );
}
