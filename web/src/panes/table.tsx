// The table of zones. Only the rows in view exist in the page.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { baseName, placeOf } from "../data/zones";
import { count, plural } from "../quantity";
import type { Pane, View } from "../view";
import { Swatch } from "../widgets/parts";
import { useSize } from "../widgets/size";
import { type ShownColumn, cellText, tableOf, widthOf } from "./columns";

const ROW_HEIGHT = 24;
const BY_NAME = "name";

/** In the address, a sort is a column's key, with a minus before it for the opposite order. */
function parseSort(sort: string, columns: ShownColumn[]) {
    const wanted = sort.replace(/^-/, "");
    if (wanted === BY_NAME || columns.some(({ key }) => key === wanted))
        return { key: wanted, isReversed: sort.startsWith("-") };
    const usual = columns.find(({ changeText }) => changeText) ?? columns.at(0);
    return { key: usual?.key ?? BY_NAME, isReversed: false };
}

/** A row is a place in the table's lists. Without a column, they are sorted by name. */
function sortRows(view: View, zone: number[], column?: ShownColumn, isReversed?: boolean) {
    const weight = (row: number) => column?.values[row] ?? -Number.MAX_VALUE;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order = column
        ? (a: number, b: number) => weight(b) - weight(a) || 0
        : (a: number, b: number) => compare(view.zones[zone[a]].label, view.zones[zone[b]].label);
    return [...zone.keys()].sort(isReversed ? (a, b) => order(b, a) : order);
}

function Cell({ column, row, width }: { column: ShownColumn; row: number; width: string }) {
    const value = column.values[row] ?? 0;
    const tone = column.changeText && value ? (value > 0 ? "worse" : "better") : "";
    return (
        <div
            role="gridcell"
            data-column={column.key}
            class={column.isShare ? "meter" : tone}
            style={{ width, "--part": `${100 * value}%` }}
        >
            {cellText(column, row)}
        </div>
    );
}

export function TablePane({ view }: Pane) {
    const { figures, found, selection, select } = view;
    const grid = useRef<HTMLDivElement>(null);
    const { height } = useSize(grid);
    const [top, setTop] = useState(0);
    const { zone: ids, columns } = useMemo(
        () => tableOf(figures.zones, figures.before?.zones),
        [figures],
    );
    const widths = useMemo(() => columns.map((column) => `${widthOf(column) + 1}ch`), [columns]);
    const sort = parseSort(selection.sort, columns);
    const sortedBy = columns.find(({ key }) => key === sort.key);
    const sorted = useMemo(
        () => sortRows(view, ids, sortedBy, sort.isReversed),
        [ids, sortedBy, sort.isReversed],
    );
    const rows = useMemo(() => sorted.filter((row) => found?.[ids[row]] ?? true), [sorted, found]);
    const selected = useMemo(
        () => rows.indexOf(ids.indexOf(view.zone?.id ?? 0)),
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
        if (row !== undefined) select({ zone: view.zones[ids[row]].label }, how);
    }

    function onKeyDown(event: KeyboardEvent) {
        const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page };
        const moves: Partial<Record<string, number>> = { ...steps, Home: -Infinity, End: Infinity };
        const move = moves[event.key];
        if (move === undefined) return;
        event.preventDefault();
        choose(selected + move, "adjust");
    }

    function heading(
        { key, title, help }: Pick<ShownColumn, "key" | "title" | "help">,
        width?: string,
    ) {
        const order = (key === BY_NAME) === sort.isReversed ? "descending" : "ascending";
        const next = key === sort.key && !sort.isReversed ? `-${key}` : key;
        return (
            <div
                role="columnheader"
                style={{ width }}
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
                    {columns.map((column, at) => heading(column, widths[at]))}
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
                                key={zone.label}
                                id={`row-${first + i}`}
                                role="row"
                                aria-rowindex={first + i + 2}
                                aria-selected={first + i === selected}
                                onClick={() => choose(first + i)}
                            >
                                {columns.map((column, at) => (
                                    <Cell column={column} row={row} width={widths[at]} />
                                ))}
                                <div role="gridcell" title={zone.fullName || zone.label}>
                                    <Swatch colour={view.theme.zone(zone)} />
                                    <span class="label">{zone.label}</span>{" "}
                                    <span class="place">
                                        {`${zone.binary} ${baseName(placeOf(zone))}`.trim()}
                                    </span>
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
