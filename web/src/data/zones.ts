// Where zones are, and finding them.
import type { Zone } from "./documents";
import { compileGlob } from "./glob";

export function baseName(path: string): string {
    return path.slice(path.lastIndexOf("/") + 1);
}

export function placeOf({ file, line }: Zone): string {
    return file && line ? `${file}:${line}` : file;
}

export function findZone(zones: Zone[], wanted: string): Zone | undefined {
    return zones.find(({ id, key }) => id > 0 && key === wanted);
}

/** As --zone does. A picture's "…" stands for what it left out. */
function searchByGlob(zones: Zone[], search: string): boolean[] {
    const exact = zones.map((zone) => namesOf(zone).includes(search));
    if (exact.includes(true)) return exact;
    const fits = compileGlob(search.replaceAll("…", "*"));
    return zones.map((zone) => zone.id > 0 && namesOf(zone).some(fits));
}

function namesOf({ name, label, fullName }: Zone): string[] {
    return [label, name ?? "", fullName].filter(Boolean);
}

/**
 * For each zone, whether it fits the search as a glob; or if none does, whether its name, file or
 * binary holds every word. Undefined if there is no word.
 */
export function searchZones(zones: Zone[], search: string): boolean[] | undefined {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return undefined;
    const byGlob = /[*?[…]/.test(search) ? searchByGlob(zones, search.trim()) : [];
    if (byGlob.includes(true)) return byGlob;
    return zones.map((zone) => {
        const text =
            `${zone.label} ${zone.fullName} ${baseName(placeOf(zone))} ${zone.binary}`.toLowerCase();
        return zone.id > 0 && words.every((word) => text.includes(word));
    });
}
