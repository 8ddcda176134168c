// The table of zones. Only the rows in view exist in the page.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Column, Zone } from "../data/documents";
import { baseName, placeOf } from "../data/zones";
import { count, plural } from "../quantity";
import { type Pane, type View, mayHaveLabels, nameOfMoment, showsChart } from "../view";
import { Swatch, ZoneName } from "../widgets/parts";
import { letterWidth, useSize } from "../widgets/size";
import { cellText, fitColumns, toneOf, verdictsOf, widthOf } from "./columns";

const ROW_HEIGHT = 24;
/** The letters that figures must leave for long names. */
const ROOM_FOR_NAMES = 36;
const BY_NAME = "name";

/**
 * In the address, a sort is a column's key, with a minus before it for the opposite order. Without
 * one the rows are in the command's order, which is by self or by the size of its change.
 */
function parseSort({ selection: { sort }, figures }: View, columns: Column[]) {
    const wanted = sort.replace(/^-/, "");
    if (wanted === BY_NAME || columns.some(({ key }) => key === wanted))
        return { key: wanted, isReversed: sort.startsWith("-") };
    return { key: figures.comparison ? "" : (columns.at(0)?.key ?? ""), isReversed: false };
}

/** A label may hold the place already, to tell namesakes apart. */
function whereaboutsOf(zone: Zone): string {
    const place = baseName(placeOf(zone));
    return `${zone.binary} ${zone.label.includes(`(${place})`) ? "" : place}`.trim();
}

/** A row is a place in the table's lists. */
function sortRows({ figures, zones }: View, key: string, isReversed: boolean) {
    const { zone, columns } = figures.zones;
    const values = columns.find((column) => column.key === key)?.values;
    const weight = (row: number) => values?.[row] ?? -Number.MAX_VALUE;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order =
        key === BY_NAME
            ? (a: number, b: number) => compare(zones[zone[a]].label, zones[zone[b]].label)
            : (a: number, b: number) => weight(b) - weight(a) || 0;
    return [...zone.keys()].sort(isReversed ? (a, b) => order(b, a) : order);
}

interface CellProps {
    column: Column;
    row: number;
    width: string;
    verdict?: string;
}

function Cell({ column, row, width, verdict }: CellProps) {
    const value = column.values[row] ?? 0;
    return (
        <div
            role="gridcell"
            data-column={column.key}
            class={column.isShare ? "meter" : toneOf(column, row, verdict)}
            style={{ width, "--part": `${100 * value}%` }}
        >
            {cellText(column, row)}
        </div>
    );
}

export function TablePane({ view }: Pane) {
    const { figures, found, selection, select } = view;
    const { zone: ids } = figures.zones;
    const grid = useRef<HTMLDivElement>(null);
    const { width, height } = useSize(grid);
    const [top, setTop] = useState(0);
    const letter = useMemo(letterWidth, []);
    const [widths, verdicts] = useMemo(() => {
        const inTable = figures.zones.columns.filter(({ isInTable }) => isInTable);
        return [new Map(inTable.map((one) => [one, widthOf(one)])), verdictsOf(figures.zones)];
    }, [figures]);
    const forNames = useMemo(
        () => ids.reduce((most, id) => Math.max(most, view.zones[id].label.length + 6), 0),
        [figures],
    );
    const sort = parseSort(view, [...widths.keys()]);
    const columns = fitColumns(
        widths,
        width / letter - Math.min(forNames, ROOM_FOR_NAMES, width / letter / 2),
        [...widths.keys()].find(({ key }) => key === sort.key),
    );
    const widthIn = (column: Column) => `${widths.get(column)}ch`;
    const sorted = useMemo(
        () => sortRows(view, sort.key, sort.isReversed),
        [figures, sort.key, sort.isReversed],
    );
    const rows = useMemo(() => sorted.filter((row) => found?.[ids[row]] ?? true), [sorted, found]);
    const selected = useMemo(
        () => rows.indexOf(ids.indexOf(view.zone?.id ?? 0)),
        [rows, view.zone],
    );
    const page = Math.max(Math.floor(height / ROW_HEIGHT) - 1, 1);
    const first = Math.max(Math.min(Math.floor(top / ROW_HEIGHT), rows.length - page), 0);
    const moment = nameOfMoment(view);

    const source = [selection.measure, selection.process, selection.thread];
    useLayoutEffect(
        () => grid.current?.scrollTo({ top: 0 }),
        [selection.search, selection.sort, ...source],
    );
    useLayoutEffect(() => {
        const highest = Math.max(
            grid.current?.scrollTop ?? 0,
            (selected + 2) * ROW_HEIGHT - height,
        );
        if (selected >= 0 && height > 0)
            grid.current?.scrollTo({ top: Math.min(highest, selected * ROW_HEIGHT) });
    }, [selection.zone, height > 0, ...source]);

    function choose(at: number) {
        const row = rows.at(Math.max(0, Math.min(at, rows.length - 1)));
        if (row !== undefined) select({ zone: view.zones[ids[row]].key });
    }

    function goTo(at: number) {
        if (rows.length === 0) return;
        choose(at);
        if (selection.pane === "code") return;
        if (!showsChart(view)) select({ pane: "" });
        view.setErrand("go to zone");
    }

    /** A search that finds no zone may find a label. */
    function goToMatch() {
        if (rows.length > 0) return goTo(0);
        if (!view.tracks?.length && !mayHaveLabels(view)) return;
        select({ pane: "timeline" });
        view.setErrand("go to match");
    }

    function onKeyDown(event: KeyboardEvent) {
        const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page };
        const moves: Partial<Record<string, number>> = { ...steps, Home: -Infinity, End: Infinity };
        const move = moves[event.key];
        if (event.key === "Enter" && event.target === grid.current) goTo(selected);
        else if (move === undefined) return;
        else choose(selected + move);
        event.preventDefault();
    }

    function heading({ key, title, help }: Pick<Column, "key" | "title" | "help">, room?: string) {
        const order = (key === BY_NAME) === sort.isReversed ? "descending" : "ascending";
        const next = key === sort.key && !sort.isReversed ? `-${key}` : key;
        return (
            <div
                role="columnheader"
                style={{ width: room }}
                aria-sort={key === sort.key ? order : undefined}
            >
                <button title={help} onClick={() => select({ sort: next })}>
                    {title}
                </button>
            </div>
        );
    }

    return (
        <section class="card table" aria-label="Zones">
            <header>
                <h2>Zones</h2>
                <span class="muted">
                    {found && `${count(rows.length)} of `}
                    {plural(ids.length, "zone")}
                    {moment && ` in ${moment}`}
                </span>
                <span class="spacer" />
                <input
                    id="search"
                    type="search"
                    placeholder={`Search ${mayHaveLabels(view) ? "zones or labels" : "words or a glob"}   /`}
                    aria-label="Search"
                    autocomplete="off"
                    value={selection.search}
                    onInput={(event) => select({ search: event.currentTarget.value })}
                    onKeyDown={(event) => {
                        if (event.key !== "Enter" && event.key !== "ArrowDown") return;
                        event.preventDefault();
                        grid.current?.focus();
                        if (event.key === "Enter") goToMatch();
                        else choose(0);
                    }}
                />
            </header>
            <div
                class="grid"
                ref={grid}
                role="grid"
                aria-label="Zones"
                aria-rowcount={rows.length + 1}
                aria-activedescendant={selected < 0 ? undefined : `row-${selected}`}
                tabIndex={0}
                onKeyDown={onKeyDown}
                onScroll={(event) => setTop(event.currentTarget.scrollTop)}
            >
                <div role="row" class="headings">
                    {columns.map((column) => heading(column, widthIn(column)))}
                    {heading({ key: BY_NAME, title: "zone", help: "" })}
                </div>
                <div
                    role="rowgroup"
                    style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}
                >
                    {rows.slice(first, first + page + 2).map((row, i) => {
                        const zone = view.zones[ids[row]];
                        return (
                            <div
                                key={zone.key}
                                id={`row-${first + i}`}
                                role="row"
                                aria-rowindex={first + i + 2}
                                aria-selected={first + i === selected}
                                onClick={() => choose(first + i)}
                                onDblClick={() => goTo(first + i)}
                            >
                                {columns.map((column) => (
                                    <Cell
                                        column={column}
                                        row={row}
                                        width={widthIn(column)}
                                        verdict={verdicts.get(zone.id)}
                                    />
                                ))}
                                <div role="gridcell" title={zone.fullName || zone.label}>
                                    <Swatch colour={view.theme.zone(zone)} />
                                    <ZoneName zone={zone} />{" "}
                                    <span class="place">
                                        {figures.comparison?.zonesOnEdges.includes(zone.id) &&
                                            "(from counted callers) "}
                                        {whereaboutsOf(zone)}
                                    </span>
                                </div>
                            </div>
                        );
                    })}
                </div>
                {found && rows.length === 0 && (
                    <p class="empty">
                        No zone matches the search.
                        {mayHaveLabels(view) && " Enter goes to a label that does."}
                    </p>
                )}
            </div>
        </section>
    );
}
