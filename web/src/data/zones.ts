// Where zones are, and finding them.
import type { Zone } from "./documents";

export function baseName(path: string): string {
    return path.slice(path.lastIndexOf("/") + 1);
}

export function placeOf({ file, line }: Zone): string {
    return file && line ? `${file}:${line}` : file;
}

export function findZone(zones: Zone[], wanted: string): Zone | undefined {
    return zones.find(({ id, label }) => id > 0 && label === wanted);
}

/** For each zone, whether its name, file or binary holds every word. Undefined if there is no word. */
export function searchZones(zones: Zone[], search: string): boolean[] | undefined {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return undefined;
    return zones.map((zone) => {
        const text =
            `${zone.label} ${zone.fullName} ${baseName(placeOf(zone))} ${zone.binary}`.toLowerCase();
        return words.every((word) => text.includes(word));
    });
}
