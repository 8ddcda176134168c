// What a chart pans and zooms over: rows of boxes along one axis.
import type { Description } from "../widgets/parts";
import type { Painter, Viewport } from "./painter";

export type Range = [from: number, to: number];
export type Direction = "left" | "right" | "up" | "down";

export interface Place {
    from: number;
    to: number;
    y: number;
    zone: number;
}

export interface Scene<Item> {
    /** What its items are parts of. They mean nothing in a scene of another subject. */
    subject: unknown;
    extent: Range;
    height: number;
    /** The height of what stays at the top when it is scrolled. */
    heading: number;
    /** What the user has gone to. It is ringed, and scrolled into view. */
    picked?: Place;
    draw(painter: Painter, viewport: Viewport): void;
    itemAt(position: number, y: number, viewport: Viewport): Item | undefined;
    /** Where the keyboard's cursor starts, and where it goes. */
    firstItem(viewport: Viewport): Item | undefined;
    neighbour(item: Item, direction: Direction): Item | undefined;
    /** The largest of a wanted zone. Given a viewport, one that is drawn in its range comes first. */
    find(isWanted: (zone: number) => boolean, viewport?: Viewport): Item | undefined;
    placeOf(item: Item): Place;
    describe(item: Item): Description;
}

/** Slides it into the extent. It stays wide enough for its edges to be told apart. */
export function clampRange([from, to]: Range, [low, high]: Range): Range {
    const width = Math.min(Math.max(to - from, 10, high * 1e-13), high - low);
    const start = Math.max(low, Math.min((from + to - width) / 2, high - width));
    return [start, start + width];
}
