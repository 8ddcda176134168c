// The selected zone: its figures, how long its calls took, its callers and its callees.
import { useMemo } from "preact/hooks";
import type { Zone } from "../data/zones";
import { bytes, count, share } from "../quantity";
import type { Pane } from "../view";
import { type Fact, Facts, Swatch, ZoneButton } from "../widgets/parts";
import { bandwidth, rowAt } from "./columns";
import { Distribution } from "./distribution";

const MOST_EDGES_LISTED = 100;
/** Where in an edge the other zone is. */
const ENDS = { Callers: 0, Callees: 1 } as const;

interface EdgesProps extends Pane {
    title: keyof typeof ENDS;
    zone: Zone;
    total: number;
}

function Edges({ view, title, zone, total }: EdgesProps) {
    const other = ENDS[title];
    const edges = useMemo(
        () =>
            view.figures.edges
                .filter((edge) => edge[1 - other] === zone.id)
                .sort((a, b) => b[3] - a[3]),
        [view.figures, zone],
    );
    if (edges.length === 0) return null;
    return (
        <table class="list" aria-label={title}>
            <thead>
                <tr>
                    <th>{title}</th>
                    <th>calls</th>
                    <th>total</th>
                </tr>
            </thead>
            <tbody>
                {edges.slice(0, MOST_EDGES_LISTED).map((edge) => (
                    <tr>
                        <td>
                            <ZoneButton view={view} zone={view.zones[edge[other]]} />
                        </td>
                        <td>{count(edge[2])}</td>
                        <td class="meter" style={{ "--part": share(edge[3], total) }}>
                            {view.cost(edge[3])}
                        </td>
                    </tr>
                ))}
                {edges.length > MOST_EDGES_LISTED && (
                    <tr>
                        <td class="muted">and {count(edges.length - MOST_EDGES_LISTED)} more</td>
                    </tr>
                )}
            </tbody>
        </table>
    );
}

function Figures({ view, zone, at }: Pane & { zone: Zone; at: number }) {
    const row = rowAt(view.figures, at);
    const rate = bandwidth(row, view);
    const durations = view.frame === 0 ? view.durations?.[zone.id] : undefined;
    const singles = (["min", "p50", "p90", "p99", "max"] as const).map((key): Fact => {
        const value = row[key];
        return [key, value == null ? "" : view.cost(value)];
    });
    const sums: Fact[] = [
        ["self", view.cost(row.self)],
        ["total", view.cost(row.total)],
        ["calls", count(row.calls)],
        ["bytes", row.bytes ? bytes(row.bytes) : ""],
        ["bandwidth", rate ? `${bytes(rate)}/s` : ""],
    ];
    return (
        <>
            <Facts facts={sums} />
            {durations && durations.length > 0 && (
                <section class="durations" aria-label="Call times">
                    <h3>Call times</h3>
                    <Distribution view={view} zone={zone} durations={durations} />
                    <Facts facts={singles} />
                </section>
            )}
            <Edges view={view} title="Callers" zone={zone} total={row.total} />
            <Edges view={view} title="Callees" zone={zone} total={row.total} />
        </>
    );
}

export function ZonePane({ view, zone }: Pane & { zone: Zone }) {
    const at = view.figures.zones.zone.indexOf(zone.id);
    return (
        <>
            <header>
                <h2 class="whole-name">
                    <Swatch colour={view.theme.zone(zone)} />
                    {zone.fullName}
                </h2>
                <button class="quiet" aria-label="Close" onClick={() => view.select({ zone: "" })}>
                    ×
                </button>
            </header>
            {zone.place && <p class="whole-name muted">{zone.place}</p>}
            {at < 0 ? (
                <p class="muted">It has no part in what is shown.</p>
            ) : (
                <Figures view={view} zone={zone} at={at} />
            )}
        </>
    );
}
