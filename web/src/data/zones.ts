// Zones by number, each with a label that tells it from the others and can stand in the address.
import type { Name } from "./documents";

export interface Zone {
    id: number;
    name: string;
    fullName: string;
    /** File and line, or empty. */
    place: string;
    label: string;
}

/** Makes equal labels differ by numbering all but the first. */
export function numberRepeats(labels: string[]): string[] {
    const seen = new Map<string, number>();
    return labels.map((label) => {
        const count = (seen.get(label) ?? 0) + 1;
        seen.set(label, count);
        return count > 1 ? `${label} #${count}` : label;
    });
}

export function baseName(path: string): string {
    return path.slice(path.lastIndexOf("/") + 1);
}

export function listZones(names: Name[]): Zone[] {
    const all: Name[] = [["(root)", null, null, 0, "(root)"], ...names];
    const places = all.map(([, , file, line]) => (file && line ? `${file}:${line}` : (file ?? "")));
    // A zone that has vanished comes from another profile, where its label may be another's.
    const labels = numberRepeats(all.map(([, , , , label]) => label));
    return all.map(([name, fullName], id) => ({
        id,
        name: name || labels[id],
        fullName: fullName ?? (name || labels[id]),
        place: places[id],
        label: labels[id],
    }));
}

/** For each zone, whether its name or file holds every word. Undefined if there is no word. */
export function searchZones(zones: Zone[], search: string): boolean[] | undefined {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return undefined;
    return zones.map((zone) => {
        const text = `${zone.label} ${zone.fullName} ${baseName(zone.place)}`.toLowerCase();
        return words.every((word) => text.includes(word));
    });
}
