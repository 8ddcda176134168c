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
    // In the address, an empty label would mean that no zone is selected.
    const named = names.map(([name, ...rest]): Name => [name || "(unnamed)", ...rest]);
    const all: Name[] = [["(root)", null, null, 0], ...named];
    const uses = new Map<string, number>();
    for (const [name] of all) uses.set(name, (uses.get(name) ?? 0) + 1);
    const places = all.map(([, , file, line]) => (file && line ? `${file}:${line}` : (file ?? "")));
    const labels = numberRepeats(
        all.map(([name], id) =>
            uses.get(name) === 1 || !places[id] ? name : `${name} (${baseName(places[id])})`,
        ),
    );
    return all.map(([name, fullName], id) => ({
        id,
        name,
        fullName: fullName ?? name,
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
