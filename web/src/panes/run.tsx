// The run as a whole: its warnings, its processes, and the zones that its threads are in.
import { holdsThread, threadLabel } from "../data/scopes";
import { costWithUnit, count, plural } from "../quantity";
import type { Pane } from "../view";
import { Facts, ZoneButton } from "../widgets/parts";

const MOST_LISTED = 50;
const MOST_OPEN_ZONES = 12;

export function Warnings({ view }: Pane) {
    const { warnings } = view.overview;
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

function OpenZones({ view }: Pane) {
    const threads = view.overview.threads.filter(
        ({ open }, i) => open.length > 0 && holdsThread(view.scopes.chosen, i),
    );
    return (
        <>
            {threads.slice(0, MOST_LISTED).map((thread) => (
                <table class="list" aria-label={`Open in ${thread.name}`}>
                    <thead>
                        <tr>
                            <th>{threadLabel(thread)}</th>
                            <th>open for</th>
                        </tr>
                    </thead>
                    <tbody>
                        {thread.open.length > MOST_OPEN_ZONES && (
                            <tr>
                                <td class="muted">
                                    {count(thread.open.length - MOST_OPEN_ZONES)} further out
                                </td>
                            </tr>
                        )}
                        {thread.open.slice(-MOST_OPEN_ZONES).map(({ zone, time }) => (
                            <tr>
                                <td>
                                    <ZoneButton view={view} zone={view.zones[zone]} />
                                </td>
                                <td>{view.cost(time)}</td>
                            </tr>
                        ))}
                    </tbody>
                </table>
            ))}
        </>
    );
}

function SlowCalls({ view: { overview, scopes, select } }: Pane) {
    const kept = overview.threadsOfSlowCalls.filter((i) => holdsThread(scopes.chosen, i)).length;
    if (kept === 0) return null;
    return (
        <button onClick={() => select({ pane: "timeline", slow: "1", zoom: "", range: "" })}>
            Show {plural(kept, "slow call")}
        </button>
    );
}

export function RunPane({ view }: Pane) {
    const { overview, figures, scopes } = view;
    const clocks = new Set(overview.processes.map(({ clock }) => clock));
    if (overview.processes.length === 0)
        return <p class="muted">None of your processes has a profile yet.</p>;
    return (
        <>
            <header>
                <h2>Run</h2>
            </header>
            <Facts
                facts={[
                    overview.runs[1] > 1
                        ? ["runs", count(overview.runs[1])]
                        : ["elapsed", costWithUnit(overview.elapsed, overview.unit)],
                    ["threads", count(overview.threads.reduce((sum, one) => sum + one.count, 0))],
                    ["clock", [...clocks].join(", ")],
                    ["call paths", view.frame ? "" : count(figures.paths.zone.length)],
                    [
                        "lapse's own",
                        figures.ownCost === null ? "" : `≈ ${view.cost(figures.ownCost)}`,
                    ],
                ]}
            />
            <SlowCalls view={view} />
            <table class="list" aria-label="Processes">
                <thead>
                    <tr>
                        <th>Processes</th>
                        <th>state</th>
                    </tr>
                </thead>
                <tbody>
                    {overview.processes.slice(0, MOST_LISTED).map(({ command, state }, i) => (
                        <tr>
                            <td title={command}>{scopes.processes[i].label}</td>
                            <td>{state}</td>
                        </tr>
                    ))}
                    {overview.processes.length > MOST_LISTED && (
                        <tr>
                            <td class="muted">
                                and {count(overview.processes.length - MOST_LISTED)} more
                            </td>
                        </tr>
                    )}
                </tbody>
            </table>
            <OpenZones view={view} />
            <p class="muted">Select a zone to see its callers, its callees and its call times.</p>
        </>
    );
}
