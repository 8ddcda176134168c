// The command's columns as the table shows them, with their changes in a comparison.
import type { Column, Table } from "../data/documents";
import { growth, inScale, share, signed } from "../quantity";

export interface ShownColumn extends Column {
    /** Only a change has it. */
    changeText?: (value: number, at: number) => string;
}

export function cellText({ isShare, scale, values, changeText }: ShownColumn, at: number): string {
    const value = values[at];
    if (value === null) return "";
    return changeText?.(value, at) ?? (isShare ? share(value, 1) : inScale(value, scale));
}

/** In letters: room for the heading with its arrow, and for the largest value. */
export function widthOf(column: ShownColumn): number {
    const size = (at: number) => Math.abs(column.values[at] ?? 0);
    const largest = column.values.reduce<number>(
        (most, _, at) => (size(at) > size(most) ? at : most),
        0,
    );
    return Math.max(column.title.length + 2, size(largest) && cellText(column, largest).length, 8);
}

function withChanges(column: Column, after: number[], before: number[]): ShownColumn[] {
    return [
        { ...column, values: after },
        {
            ...column,
            key: `${column.key}-change`,
            title: `Δ ${column.title}`,
            values: after.map((value, at) => value - before[at]),
            changeText: (amount) => signed(amount, inScale(Math.abs(amount), column.scale)),
        },
        {
            ...column,
            key: `${column.key}-growth`,
            title: "Δ %",
            values: after.map((value, at) => value / before[at] - 1 || 0),
            changeText: (_, at) => growth(before[at], after[at]),
        },
    ];
}

/** In a comparison, zones that have vanished get a row too, and only sums are shown. */
export function tableOf(after: Table, before?: Table): { zone: number[]; columns: ShownColumn[] } {
    const columns = after.columns.filter(({ isInTable }) => isInTable);
    if (!before) return { zone: after.zone, columns };
    const zone = [...new Set([...after.zone, ...before.zone])];
    const places = new Map(before.zone.map((id, at) => [id, at]));
    const compare = (column: Column) => {
        const earlier = before.columns.find(({ key }) => key === column.key);
        const now = zone.map((_, at) => column.values[at] ?? 0);
        const then = zone.map((id) => earlier?.values[places.get(id) ?? -1] ?? 0);
        return earlier ? withChanges(column, now, then) : { ...column, values: now };
    };
    return { zone, columns: columns.filter(({ isSum }) => isSum).flatMap(compare) };
}
