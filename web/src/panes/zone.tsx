// The selected zone: its figures, how long its calls took, its callers and its callees.
import { useMemo } from "preact/hooks";
import type { Zone } from "../data/documents";
import { placeOf } from "../data/zones";
import { count, share } from "../quantity";
import type { Pane } from "../view";
import { type Fact, Facts, List, Swatch, ZoneButton } from "../widgets/parts";
import { cellText } from "./columns";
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
        <List
            label={title}
            headings={edges[0][2] === null ? [title, "total"] : [title, "calls", "total"]}
            items={edges}
            most={MOST_EDGES_LISTED}
            cells={(edge) => [
                <td>
                    <ZoneButton view={view} zone={view.zones[edge[other]]} />
                </td>,
                edge[2] !== null && <td>{count(edge[2])}</td>,
                <td class="meter" style={{ "--part": share(edge[3], total) }}>
                    {view.cost(edge[3])}
                </td>,
            ]}
        />
    );
}

function Figures({ view, zone, at }: Pane & { zone: Zone; at: number }) {
    const { columns } = view.figures.zones;
    const total = columns.find(({ key }) => key === "total")?.values[at] ?? 0;
    const durations = view.durations?.[zone.id];
    const facts = columns
        .filter(({ isShare }) => !isShare)
        .map((column): Fact => [column.title, cellText(column, at)]);
    return (
        <>
            <Facts facts={facts} />
            {view.measure.hasLines && view.selection.pane !== "code" && (
                <button onClick={() => view.select({ pane: "code", zoom: "" })}>
                    Show its code
                </button>
            )}
            {durations && durations.length > 0 && (
                <section aria-label="Call times">
                    <h3>Call times</h3>
                    <Distribution view={view} zone={zone} durations={durations} />
                </section>
            )}
            <Edges view={view} title="Callers" zone={zone} total={total} />
            <Edges view={view} title="Callees" zone={zone} total={total} />
        </>
    );
}

export function ZonePane({ view, zone }: Pane & { zone: Zone }) {
    const at = view.figures.zones.zone.indexOf(zone.id);
    const place = `${placeOf(zone)} ${zone.binary}`.trim();
    return (
        <>
            <header>
                <h2 class="whole-name">
                    <Swatch colour={view.theme.zone(zone)} />
                    {zone.fullName || zone.label}
                </h2>
                <button class="quiet" aria-label="Close" onClick={() => view.select({ zone: "" })}>
                    ×
                </button>
            </header>
            {place && <p class="whole-name muted">{place}</p>}
            {at < 0 ? (
                <p class="muted">It has no part in what is shown.</p>
            ) : (
                <Figures view={view} zone={zone} at={at} />
            )}
        </>
    );
}
