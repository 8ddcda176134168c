// The table of zones. Only the rows in view exist in the page.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { baseName } from "../data/zones";
import { count, plural } from "../quantity";
import type { Pane, View } from "../view";
import { Swatch } from "../widgets/parts";
import { useSize } from "../widgets/size";
import { COLUMNS, type Column, type Row, listRows } from "./columns";

const ROW_HEIGHT = 24;
const BY_NAME = "name";

/** In the address, a sort is a column's key, with a minus before it for the opposite order. */
function parseSort(view: View, columns: Column[]) {
    const wanted = view.selection.sort.replace(/^-/, "");
    const isKnown = wanted === BY_NAME || columns.some(({ key }) => key === wanted);
    return {
        key: isKnown ? wanted : view.before ? "self-change" : "self",
        isReversed: isKnown && view.selection.sort.startsWith("-"),
    };
}

function sortRows(rows: Row[], view: View, key: string, isReversed: boolean): Row[] {
    const column = COLUMNS.find((candidate) => candidate.key === key);
    const weight = (row: Row) => column?.value(row, view) ?? -Number.MAX_VALUE;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order = column
        ? (a: Row, b: Row) => weight(b) - weight(a) || 0
        : (a: Row, b: Row) => compare(view.zones[a.zone].label, view.zones[b.zone].label);
    return [...rows].sort(isReversed ? (a, b) => order(b, a) : order);
}

function Cell({ view, column, row }: Pane & { column: Column; row: Row }) {
    const value = column.value(row, view);
    const tone = column.isChange && value ? (value > 0 ? "worse" : "better") : "";
    const part = column.shareOf ? Math.min(row[column.shareOf] / view.figures.elapsed, 1) : 0;
    return (
        <div
            role="gridcell"
            class={`${column.key} ${column.shareOf ? "meter" : tone}`}
            style={{ "--part": `${100 * part}%` }}
        >
            {value == null ? "" : column.text(value, row, view)}
        </div>
    );
}

export function TablePane({ view }: Pane) {
    const { figures, before, found, selection, select } = view;
    const grid = useRef<HTMLDivElement>(null);
    const { height } = useSize(grid);
    const [top, setTop] = useState(0);
    const all = useMemo(() => listRows(figures, before), [figures, before]);
    const columns = useMemo(
        () =>
            COLUMNS.filter(
                (column) =>
                    !(before && column.isDetail) &&
                    all.some((row) => column.value(row, view) != null),
            ),
        [all],
    );
    const sort = parseSort(view, columns);
    const sorted = useMemo(
        () => sortRows(all, view, sort.key, sort.isReversed),
        [all, sort.key, sort.isReversed],
    );
    const rows = useMemo(() => sorted.filter(({ zone }) => found?.[zone] ?? true), [sorted, found]);
    const selected = useMemo(
        () => rows.findIndex(({ zone }) => zone === view.zone?.id),
        [rows, view.zone],
    );
    const page = Math.max(Math.floor(height / ROW_HEIGHT) - 1, 1);
    const first = Math.max(Math.min(Math.floor(top / ROW_HEIGHT), rows.length - page), 0);

    useLayoutEffect(() => {
        const highest = Math.max(top, (selected + 2) * ROW_HEIGHT - height);
        if (selected >= 0 && height > 0)
            grid.current?.scrollTo({ top: Math.min(highest, selected * ROW_HEIGHT) });
    }, [selection.zone, height]);

    function choose(at: number, how?: "adjust") {
        const row = rows.at(Math.max(0, Math.min(at, rows.length - 1)));
        if (row) select({ zone: view.zones[row.zone].label }, how);
    }

    function onKeyDown(event: KeyboardEvent) {
        const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page };
        const moves: Partial<Record<string, number>> = { ...steps, Home: -Infinity, End: Infinity };
        const move = moves[event.key];
        if (move === undefined) return;
        event.preventDefault();
        choose(selected + move, "adjust");
    }

    function heading(key: string, title: string, kind = key) {
        const isSorted = key === sort.key && kind === key;
        const order = (key === BY_NAME) === sort.isReversed ? "descending" : "ascending";
        const next = key === sort.key && !sort.isReversed ? `-${key}` : key;
        return (
            <div role="columnheader" class={kind} aria-sort={isSorted ? order : undefined}>
                <button onClick={() => select({ sort: next })}>{title}</button>
            </div>
        );
    }

    return (
        <section class="card table" aria-label="Zones">
            <header>
                <h2>Zones</h2>
                <span class="muted">
                    {found && `${count(rows.length)} of `}
                    {plural(all.length, "zone")}
                    {view.frame > 0 && ` in frame ${count(view.frame)}`}
                </span>
                <span class="spacer" />
                <input
                    id="search"
                    type="search"
                    placeholder="Search names and files   /"
                    aria-label="Search"
                    autocomplete="off"
                    value={selection.search}
                    onInput={(event) => select({ search: event.currentTarget.value }, "adjust")}
                    onKeyDown={(event) => {
                        if (event.key !== "Enter" && event.key !== "ArrowDown") return;
                        event.preventDefault();
                        grid.current?.focus();
                        choose(0);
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
                    {columns.map(({ key, title, shareOf }) => heading(shareOf ?? key, title, key))}
                    {heading(BY_NAME, "zone")}
                </div>
                <div
                    role="rowgroup"
                    style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}
                >
                    {rows.slice(first, first + page + 2).map((row, i) => {
                        const zone = view.zones[row.zone];
                        return (
                            <div
                                key={zone.label}
                                id={`row-${first + i}`}
                                role="row"
                                aria-rowindex={first + i + 2}
                                aria-selected={first + i === selected}
                                onClick={() => choose(first + i)}
                            >
                                {columns.map((column) => (
                                    <Cell view={view} column={column} row={row} />
                                ))}
                                <div role="gridcell" class={BY_NAME} title={zone.fullName}>
                                    <Swatch colour={view.theme.zone(zone)} />
                                    <span class="label">{zone.label}</span>{" "}
                                    <span class="place">{baseName(zone.place)}</span>
                                </div>
                            </div>
                        );
                    })}
                </div>
                {found && rows.length === 0 && <p class="empty">No zone matches the search.</p>}
            </div>
        </section>
    );
}
