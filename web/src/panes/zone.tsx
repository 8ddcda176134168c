// The selected zone: its figures, how long its calls took, its callers and its callees.
import { useMemo } from "preact/hooks";
import type { Edge, Zone } from "../data/documents";
import { splitName } from "../data/names";
import { placeOf } from "../data/zones";
import { count, share } from "../quantity";
import { type Pane, nameOfMoment } from "../view";
import { type Fact, Facts, List, Swatch, ZoneButton } from "../widgets/parts";
import { cellText, toneOf } from "./columns";
import { Distribution } from "./distribution";
import { SlowestCalls } from "./finds";

const MOST_EDGES_LISTED = 100;
/** Where in an edge the other zone is. */
const ENDS = { Callers: 0, Callees: 1 } as const;

interface RowProps extends Pane {
    zone: Zone;
    /** Its place in the table's lists. */
    at: number;
}

/** For each zone at their other end, the edge after and the edge before. The largest come first. */
function pairEdges(sides: Edge[][], zone: number, other: 0 | 1) {
    const pairs = new Map<number, (Edge | undefined)[]>();
    sides.forEach((edges, side) => {
        for (const edge of edges.filter((one) => one[1 - other] === zone)) {
            const pair = pairs.get(edge[other]) ?? [];
            pair[side] = edge;
            pairs.set(edge[other], pair);
        }
    });
    const size = (pair: (Edge | undefined)[], figure: 2 | 3) =>
        Math.max(pair[0]?.[figure] ?? 0, pair[1]?.[figure] ?? 0);
    return [...pairs].sort(([, a], [, b]) => size(b, 3) - size(a, 3) || size(b, 2) - size(a, 2));
}

function Edges({ view, title, zone, at }: RowProps & { title: keyof typeof ENDS }) {
    const { edges, before, zones } = view.figures;
    const pairs = useMemo(
        () => pairEdges([edges, before?.edges ?? []], zone.id, ENDS[title]),
        [view.figures, zone],
    );
    if (pairs.length === 0) return null;
    const total = zones.columns.find(({ key }) => key === "total")?.values[at] ?? 0;
    const hasCalls = !before && pairs.some(([, [edge]]) => edge?.[2] !== null);
    const totalOf = (edge?: Edge) =>
        !edge ? "" : edge[3] === null ? <span class="muted">again</span> : view.cost(edge[3]);
    return (
        <>
            <List
                label={title}
                headings={[
                    title,
                    ...(before ? ["before", "after"] : hasCalls ? ["calls", "total"] : ["total"]),
                ]}
                items={pairs}
                most={MOST_EDGES_LISTED}
                cells={([other, [edge, earlier]]) => [
                    <td>
                        <ZoneButton view={view} zone={view.zones[other]} />
                    </td>,
                    hasCalls && <td>{edge?.[2] == null ? "" : count(edge[2])}</td>,
                    before && <td>{totalOf(earlier)}</td>,
                    <td class="meter" style={{ "--part": share(edge?.[3] ?? 0, total) }}>
                        {totalOf(edge)}
                    </td>,
                ]}
            />
            {pairs.some(([, pair]) => pair.some((edge) => edge?.[3] === null)) && (
                <p class="muted">
                    Calls marked “again” are recursive: they enter a zone that is already open, so
                    their time belongs to its outer call.
                </p>
            )}
        </>
    );
}

function Changes({ view, at }: RowProps) {
    const { columns } = view.figures.zones;
    const column = (key: string) => columns.find((one) => one.key === key);
    const text = (key: string) => {
        const found = column(key);
        return found ? cellText(found, at) : "";
    };
    const verdict = text("verdict");
    const figures = columns.filter(
        ({ key }) => text(key) + text(`${key}-before`) && column(`${key}-before`),
    );
    return (
        <>
            <List
                label="Changes"
                headings={["", "before", "after", "change"]}
                items={figures}
                most={figures.length}
                cells={({ key, title }) => [
                    <td>{title}</td>,
                    <td>{text(`${key}-before`)}</td>,
                    <td>{text(key)}</td>,
                    <td class={toneOf(column(`${key}-change`), at, verdict)}>
                        {text(`${key}-growth`)}
                    </td>,
                ]}
            />
            <Facts facts={[["verdict", verdict]]} />
        </>
    );
}

function Figures({ view, zone, at }: RowProps) {
    const durations = view.durations?.[zone.id];
    const facts = view.figures.zones.columns
        .filter(({ isShare }) => !isShare)
        .map((column): Fact => [column.title, cellText(column, at)]);
    return (
        <>
            {view.figures.comparison ? (
                <Changes view={view} zone={zone} at={at} />
            ) : (
                <Facts facts={facts} />
            )}
            {view.measure.hasLines && view.selection.pane !== "code" && (
                <button onClick={() => view.select({ pane: "code", zoom: "" })}>
                    Show its code
                </button>
            )}
            {durations && durations.length > 0 && (
                <section aria-label="Call times">
                    <h3>Call times{view.figures.comparison && " after"}</h3>
                    <Distribution view={view} zone={zone} durations={durations} />
                </section>
            )}
            <Edges view={view} title="Callers" zone={zone} at={at} />
            <Edges view={view} title="Callees" zone={zone} at={at} />
        </>
    );
}

export function ZonePane({ view, zone }: Pane & { zone: Zone }) {
    const at = view.figures.zones.zone.indexOf(zone.id);
    const fullName = zone.fullName || (zone.name ?? zone.label);
    const moment = nameOfMoment(view);
    const place = `${placeOf(zone)} ${zone.binary}`.trim();
    return (
        <>
            <header>
                <h2 class="whole-name">
                    <Swatch colour={view.theme.zone(zone)} />
                    {splitName(zone.label)[1]}
                </h2>
                <button class="quiet" aria-label="Close" onClick={() => view.select({ zone: "" })}>
                    ×
                </button>
            </header>
            {fullName !== splitName(zone.label)[1] && <p class="whole-name">{fullName}</p>}
            {place && <p class="whole-name muted">{place}</p>}
            <SlowestCalls view={view} />
            {moment && <p class="picked">In {moment}</p>}
            {at < 0 ? (
                <p class="muted">It has no part in what is shown.</p>
            ) : (
                <Figures view={view} zone={zone} at={at} />
            )}
        </>
    );
}
