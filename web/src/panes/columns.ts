// The table's rows and columns.
import type { Detail, Figures, Sum } from "../data/documents";
import { bytes, count, growth, share, signed } from "../quantity";
import type { View } from "../view";

export type Row = Record<Sum | "zone", number> &
    Partial<Record<Detail, number | null>> & { before?: Record<Sum, number> };

export interface Column {
    key: string;
    title: string;
    /** A column that has no value in any row is left out. */
    value: (row: Row, view: View) => number | null | undefined;
    text: (value: number, row: Row, view: View) => string;
    isChange?: boolean;
    /** It sorts as this other one does. */
    shareOf?: Sum;
    /** It gives way to the changes, when there are any. */
    isDetail?: boolean;
}

const costText: Column["text"] = (value, _, view) => view.cost(value);

function sumColumns(sum: "self" | "total"): Column[] {
    const value = (row: Row) => row[sum];
    const change = (row: Row) => row.before && row[sum] - row.before[sum];
    return [
        { key: sum, title: sum, value, text: costText },
        {
            key: `${sum}-share`,
            title: "%",
            value,
            text: (part, _, view) => share(part, view.figures.elapsed),
            shareOf: sum,
            isDetail: true,
        },
        {
            key: `${sum}-change`,
            title: `Δ ${sum}`,
            value: change,
            text: (amount, _, view) => signed(amount, view.cost(Math.abs(amount))),
            isChange: true,
        },
        {
            key: `${sum}-growth`,
            title: "Δ %",
            value: (row) => row.before && (row[sum] / row.before[sum] - 1 || 0),
            text: (_, row) => growth(row.before?.[sum] ?? 0, row[sum]),
            isChange: true,
        },
    ];
}

export function bandwidth(row: Row, view: View): number | undefined {
    return row.bytes && row.total && !view.overview.unit
        ? (row.bytes * 1e9) / row.total
        : undefined;
}

export const COLUMNS: Column[] = [
    ...sumColumns("self"),
    ...sumColumns("total"),
    { key: "calls", title: "calls", value: (row) => row.calls, text: count },
    {
        key: "calls-change",
        title: "Δ calls",
        value: (row) => row.before && row.calls - row.before.calls,
        text: (amount) => signed(amount, count(Math.abs(amount))),
        isChange: true,
    },
    ...(["p50", "p99", "max"] as const).map((key) => ({
        key,
        title: key,
        value: (row: Row) => row[key],
        text: costText,
        isDetail: true,
    })),
    {
        key: "bandwidth",
        title: "bandwidth",
        value: bandwidth,
        text: (rate) => `${bytes(rate)}/s`,
        isDetail: true,
    },
];

export function rowAt({ zones }: Figures, i: number): Row {
    return {
        zone: zones.zone[i],
        calls: zones.calls[i],
        self: zones.self[i],
        total: zones.total[i],
        bytes: zones.bytes?.[i],
        min: zones.min?.[i],
        p50: zones.p50?.[i],
        p90: zones.p90?.[i],
        p99: zones.p99?.[i],
        max: zones.max?.[i],
    };
}

/** In a comparison, zones that have vanished get a row too. */
export function listRows(figures: Figures, before?: Figures): Row[] {
    const rows = figures.zones.zone.map((_, i) => rowAt(figures, i));
    if (!before) return rows;
    const nothing = { calls: 0, self: 0, total: 0 };
    const byZone = new Map(rows.map((row) => [row.zone, { ...row, before: { ...nothing } }]));
    before.zones.zone.forEach((zone, i) => {
        const row = byZone.get(zone) ?? { zone, ...nothing, before: { ...nothing } };
        for (const sum of ["calls", "self", "total"] as const)
            row.before[sum] += before.zones[sum][i];
        byZone.set(zone, row);
    });
    return [...byZone.values()];
}
