// The command's columns as the table shows them.
import type { Column, Table } from "../data/documents";
import { inScale, share, signed } from "../quantity";

export function cellText({ isShare, isChange, scale, values, texts }: Column, at: number): string {
    const value = values[at];
    if (texts) return texts[at];
    if (value === null) return "";
    if (isChange) return signed(value, inScale(Math.abs(value), scale));
    return isShare ? share(value, 1) : inScale(value, scale);
}

/** In letters: room for the heading with its arrow, and for the widest cell. It is 0 if all are empty. */
export function widthOf(column: Column): number {
    const { values, texts, scale, title } = column;
    const size = (at: number) => (texts ? texts[at].length : Math.abs(values[at] ?? 0));
    const largest = values.reduce<number>((most, _, at) => (size(at) > size(most) ? at : most), 0);
    const widest = values.length > 0 ? cellText(column, largest).length : 0;
    if (texts && widest === 0) return 0;
    return Math.max(title.length + 2, widest, scale.length > 0 ? 8 : 6) + 1;
}

/** Those that fit in so many letters. The one that the rows are sorted by stays. */
export function fitColumns(widths: Map<Column, number>, room: number, sortedBy?: Column): Column[] {
    const kept = new Set([...widths.keys()].filter((column) => widths.get(column)));
    let needed = [...widths.values()].reduce((a, b) => a + b, 0);
    for (const column of [...kept].sort((a, b) => b.givesWay - a.givesWay)) {
        if (needed <= room || column === sortedBy || (column.givesWay === 0 && !sortedBy)) continue;
        kept.delete(column);
        needed -= widths.get(column) ?? 0;
    }
    return [...kept];
}

/** Those of `lapse diff`, by zone. Without a comparison there are none. */
export function verdictsOf({ zone, columns }: Table): Map<number, string> {
    const texts = columns.find(({ key }) => key === "verdict")?.texts ?? [];
    return new Map(texts.map((text, at) => [zone[at], text]));
}

/** A change has a colour only if it is more than noise. */
export function toneOf(column: Column | undefined, at: number, verdict?: string): string {
    const change = column?.isChange && column.values[at];
    if (!change || verdict === "noise") return "";
    return (column.isMoreBetter ? -change : change) > 0 ? "worse" : "better";
}
