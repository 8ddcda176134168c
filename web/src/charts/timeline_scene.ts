// The timeline as a scene: where its tracks lie, and which item is where.
import type { Find } from "../data/documents";
import { type Track, depthOf, firstAbove, forEachItem } from "../data/tracks";
import type { Windows } from "../data/windows";
import { type View, pickedFind, stretchOfFrame } from "../view";
import { type Painter, ROW_HEIGHT, type Viewport } from "./painter";
import type { Direction, Place, Range, Scene } from "./scene";
import { AXIS_HEIGHT, NARROWEST_CALL, TITLE_HEIGHT, TimelineDrawing } from "./timeline_drawing";
import { describeItem } from "./timeline_words";

interface Item {
    index: number;
    /** The form of that track which `at` is a place in. */
    track: Track;
    depth: number;
    at: number;
}

/** A thread's messages and calls share a title. */
const sharesTitle = (above?: Track, below?: Track) =>
    above?.kind === "messages" && above.thread === below?.thread;

export class TimelineScene implements Scene<Item> {
    readonly extent: Range;
    readonly height: number;
    readonly heading = AXIS_HEIGHT;
    readonly subject: Track[];
    readonly picked?: Place;
    /** Of each track's first row. */
    private readonly tops: number[] = [];
    private drawn?: Viewport;

    constructor(
        private readonly tracks: Track[],
        private readonly windows: Windows,
        private readonly view: View,
    ) {
        this.subject = tracks;
        let y = AXIS_HEIGHT;
        tracks.forEach((track, index) => {
            y += sharesTitle(tracks[index - 1], track) ? 0 : TITLE_HEIGHT;
            this.tops.push(y);
            y += depthOf(track) * ROW_HEIGHT;
        });
        this.height = y;
        // A slow call is shown alone, with only the messages that fall into it.
        const slow = tracks.filter(({ slowCall }) => slowCall);
        const spanning = slow.length > 0 ? slow : tracks;
        // With a picked frame in it, so that the view never slides to other frames' calls.
        const [start, end] = (slow.length > 0 ? undefined : stretchOfFrame(view)) ?? [Infinity, 0];
        const from = spanning.reduce((first, track) => Math.min(first, track.from), start);
        const to = spanning.reduce((last, track) => Math.max(last, track.to), end);
        this.extent = [from, Math.max(to, from + 1)];
        const find = pickedFind(view);
        this.picked = find && this.placeOfFind(find);
    }

    draw(painter: Painter, viewport: Viewport) {
        const { tracks, tops, windows, view } = this;
        const drawing = new TimelineDrawing(painter, viewport, view);
        const inView = [...tracks.keys()].filter(
            (index) =>
                tops[index] - TITLE_HEIGHT <= viewport.top + viewport.height &&
                tops[index] + depthOf(tracks[index]) * ROW_HEIGHT >= viewport.top,
        );
        this.drawn = viewport;
        drawing.frameEdges();
        for (const index of inView) {
            drawing.track(this.formOf(index), tops[index]);
            if (sharesTitle(tracks[index - 1], tracks[index])) continue;
            const count = sharesTitle(tracks[index], tracks[index + 1]) ? 2 : 1;
            const titled = tracks.slice(index, index + count);
            const isCoarse = titled.some((track) => windows.isCoarse(track, viewport));
            const state = windows.canRefine() ? "reading more…" : "short calls are merged";
            drawing.title(titled, tops[index], isCoarse ? state : "");
        }
        painter.flush(() =>
            inView.forEach((index) => drawing.fadeWaits(this.formOf(index), tops[index])),
        );
        for (const index of inView) drawing.gaps(tracks[index], tops[index]);
        for (const place of view.matches?.finds.map((find) => this.placeOfFind(find)) ?? []) {
            const isThin = place && (place.to - place.from) * viewport.scale < NARROWEST_CALL;
            if (isThin && place.zone && place.from >= viewport.from && place.from <= viewport.to)
                painter.pin(place.from, place.y);
        }
        drawing.axis();
        if (view.stretch) painter.band(...view.stretch);
        windows.want(
            inView.map((index) => tracks[index]),
            viewport,
        );
    }

    itemAt(position: number, y: number, { scale }: Viewport): Item | undefined {
        const index = firstAbove(this.tops, y, 0, this.tops.length) - 1;
        const depth = Math.floor((y - this.tops[index]) / ROW_HEIGHT);
        const item = index < 0 ? undefined : this.nearest(index, depth, position);
        return item && this.distance(item, position) * scale <= NARROWEST_CALL ? item : undefined;
    }

    /** Not a call of which only a sliver is in view. */
    firstItem({ from, to }: Viewport) {
        return this.nearestFrom(0, 1, from + (to - from) / 100);
    }

    neighbour(item: Item, direction: Direction): Item | undefined {
        const { from, to } = this.placeOf(item);
        const isCurrent = item.track === this.formOf(item.index);
        const { index, track, depth, at } =
            (isCurrent ? item : this.nearest(item.index, item.depth, (from + to) / 2)) ?? item;
        const { rows, starts, ends } = track;
        if (direction === "left" || direction === "right") {
            const next = at + (direction === "left" ? -1 : 1);
            const isInRow = next >= rows[depth] && next < rows[depth + 1];
            return isInRow ? { index, track, depth, at: next } : undefined;
        }
        if (direction === "up" && depth > 0) return this.nearest(index, depth - 1, starts[at]);
        if (direction === "down" && depth + 2 < rows.length) {
            const inner = firstAbove(starts, starts[at] - 1, rows[depth + 1], rows[depth + 2]);
            if (inner < rows[depth + 2] && ends[inner] <= ends[at])
                return { index, track, depth: depth + 1, at: inner };
        }
        const step = direction === "up" ? -1 : 1;
        return this.nearestFrom(index + step, step, starts[at]);
    }

    find(isWanted: (zone: number) => boolean, viewport?: Viewport): Item | undefined {
        const { from = -Infinity, to = Infinity } = viewport ?? {};
        let best: Item | undefined;
        let longest = -1;
        this.tracks.forEach((whole, index) => {
            const track = viewport ? this.formOf(index) : whole;
            const { starts, ends, zones } = track;
            forEachItem(track, (at, depth) => {
                const isLonger = ends[at] - starts[at] > longest;
                if (!isLonger || !isWanted(zones[at]) || ends[at] < from || starts[at] > to) return;
                longest = ends[at] - starts[at];
                best = { index, track, depth, at };
            });
        });
        return best ?? (viewport && this.find(isWanted));
    }

    placeOf({ index, track: { starts, ends, zones }, depth, at }: Item): Place {
        const y = this.tops[index] + depth * ROW_HEIGHT;
        return { from: starts[at], to: ends[at], y, zone: zones[at] };
    }

    describe({ track, at }: Item) {
        return describeItem(this.view, track, at);
    }

    /** The one that is drawn. */
    private formOf(index: number): Track {
        const whole = this.tracks[index];
        return this.drawn ? this.windows.finest(whole, this.drawn) : whole;
    }

    private placeOfFind({ thread, slowCall, isMessage, from, to, depth, zone }: Find) {
        const kind = isMessage ? "messages" : "calls";
        const index = this.tracks.findIndex(
            (one) => one.thread === thread && one.kind === kind && one.slowCall === slowCall,
        );
        return index < 0 ? undefined : { from, to, zone, y: this.tops[index] + depth * ROW_HEIGHT };
    }

    private distance(item: Item, position: number): number {
        const { from, to } = this.placeOf(item);
        return Math.max(from - position, position - to, 0);
    }

    private nearest(index: number, depth: number, position: number): Item | undefined {
        const track = this.formOf(index);
        const { rows, ends } = track;
        if (depth >= depthOf(track) || rows[depth] === rows[depth + 1]) return undefined;
        const at = firstAbove(ends, position, rows[depth], rows[depth + 1] - 1);
        const after = { index, track, depth, at };
        const before = { ...after, at: Math.max(at - 1, rows[depth]) };
        return this.distance(before, position) < this.distance(after, position) ? before : after;
    }

    /** In the top row of the first track that has any, going up or down from that one. */
    private nearestFrom(first: number, step: number, position: number): Item | undefined {
        for (let index = first; index in this.tracks; index += step) {
            const item = this.nearest(index, 0, position);
            if (item) return item;
        }
        return undefined;
    }
}
