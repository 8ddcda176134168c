// Draws the parts of the timeline. Its cost follows the pixels in view, not the number of calls.
import type { Stretch } from "../data/documents";
import { matcherOf } from "../data/labels";
import { HAS_LABEL, IS_MERGED, IS_WAIT, type Track } from "../data/tracks";
import { depthOf, firstAbove, restOf } from "../data/tracks";
import { count, mark, roundStep } from "../quantity";
import { type View, fillOf, framesOfMoment } from "../view";
import { type Painter, ROW_HEIGHT, type Viewport } from "./painter";
import { captionOf, itemsOfTrack, titleOfTrack } from "./timeline_words";

export const AXIS_HEIGHT = 22;
export const TITLE_HEIGHT = 24;
/** Calls that are narrower than this are drawn as one, in the colour of the one in the middle. */
export const NARROWEST_CALL = 5;
const MARK_SPACING = 110;
const NARROWEST_FRAME = 12;
const NARROWEST_GAP = 2;
const HATCH_SPACING = 9;
const PALEST_WAIT = 0.65;
const MESSAGE_RADIUS = 4;

/** Items that are drawn as one. `at` stands for them, and `next` is the first after them. */
interface Run {
    from: number;
    to: number;
    at: number;
    next: number;
    isOne: boolean;
}

export function gapsOf({ overview }: View, { thread, kind }: Track): Stretch[] {
    return kind === "calls"
        ? overview.processes[overview.threads[thread].process].timelineGaps
        : [];
}

/** Each `y` is on the canvas, but for that of a row, which is in the scene. */
export class TimelineDrawing {
    private readonly context: CanvasRenderingContext2D;
    private readonly fitsSearch;
    constructor(
        private readonly painter: Painter,
        private readonly viewport: Viewport,
        private readonly view: View,
    ) {
        this.context = painter.context;
        this.fitsSearch = matcherOf(view.selection.search);
    }

    /** `tracks` are those that it stands above. */
    title(tracks: Track[], y: number, state: string) {
        const { view, viewport, context } = this;
        const remarks = tracks.flatMap((track) => {
            const losses = track.losses.filter(({ from, to }) => this.isInView([from, to]));
            const lost = losses.reduce((sum, loss) => sum + loss.count, 0);
            const amount = losses.every((loss) => loss.count > 0) ? `up to ${count(lost)} ` : "";
            return [
                this.missingWidth(track) > 1 && "calls in the shaded part were not kept",
                gapsOf(view, track).some((gap) => this.isInView(gap)) &&
                    "the timeline was off in the hatched part",
                track.hasWaits && "pale where it waited",
                losses.length > 0 &&
                    `${amount}${itemsOfTrack(view, track)} were lost in the red part`,
            ];
        });
        const words = [titleOfTrack(view, tracks[0]), ...remarks, state];
        context.fillStyle = view.theme.muted;
        context.fillText(
            words.filter(Boolean).join("  ·  "),
            4,
            y - viewport.top - TITLE_HEIGHT / 2 + 2,
        );
    }

    track(track: Track, y: number) {
        const { top, height, width } = this.viewport;
        const missing = Math.min(this.missingWidth(track), width);
        this.context.fillStyle = this.view.theme.band;
        if (missing > 1) this.context.fillRect(0, y - top, missing, depthOf(track) * ROW_HEIGHT);
        if (track.kind === "messages") return this.messages(track, y - top);
        const last = Math.min(depthOf(track), (top + height - y) / ROW_HEIGHT);
        for (let depth = Math.max(0, Math.floor((top - y) / ROW_HEIGHT)); depth < last; depth++)
            this.row(track, depth, y);
    }

    /** Over the calls, because one that ended after a gap reaches back across it. */
    gaps(track: Track, y: number) {
        const { theme } = this.view;
        const [top, height] = [y - this.viewport.top, depthOf(track) * ROW_HEIGHT];
        const losses = this.spansOf(track.losses.map(({ from, to }) => [from, to]));
        this.wash(losses, top, height, theme.worse, 0.25);
        this.hatch(losses, top, height, theme.worse);
        this.hatch(this.spansOf(gapsOf(this.view, track)), top, height, theme.muted);
    }

    /** Each column of pixels is as pale, down to its waits, as the part of it that was waited. */
    fadeWaits(track: Track, y: number) {
        const { starts, ends, flags, rows } = track;
        const { from, to, scale, width, top } = this.viewport;
        if (!track.hasWaits) return;
        const [waited, depths] = [new Float32Array(width), new Uint32Array(width)];
        for (let depth = 0; depth < depthOf(track); depth++) {
            const end = rows[depth + 1];
            for (
                let at = firstAbove(ends, from, rows[depth], end);
                at < end && starts[at] < to;
                at++
            ) {
                if (!(flags[at] & IS_WAIT)) continue;
                const [left, right] = [(starts[at] - from) * scale, (ends[at] - from) * scale];
                const part =
                    flags[at] & IS_MERGED ? (restOf(track, at).busy * scale) / (right - left) : 1;
                for (let x = Math.max(Math.floor(left), 0); x < Math.min(right, width); x++) {
                    waited[x] += part * (Math.min(right, x + 1) - Math.max(left, x));
                    depths[x] = depth;
                }
            }
        }
        waited.forEach((part, x) => {
            const strength = PALEST_WAIT * Math.min(part, 1);
            if (part > 0)
                this.wash(
                    [[x, x + 1]],
                    y - top,
                    depths[x] * ROW_HEIGHT,
                    this.view.theme.surface,
                    strength,
                );
        });
    }

    frameEdges() {
        const { context, viewport } = this;
        const { frames, theme } = this.view;
        const [first, last] = framesOfMoment(this.view) ?? [0, 0];
        frames?.starts.forEach((start, i) => {
            const length = frames.lengths[i];
            const isPicked = frames.first + i >= first && frames.first + i <= last;
            if (length * viewport.scale < NARROWEST_FRAME && !isPicked) return;
            context.fillStyle = isPicked ? theme.accent : theme.line;
            for (const edge of isPicked ? [start, start + length] : [start + length])
                context.fillRect(this.xOf(edge) - 1, 0, 1, viewport.height);
        });
    }

    axis() {
        const { context } = this;
        const { from, to, scale, width } = this.viewport;
        const { theme, overview } = this.view;
        const step = roundStep(MARK_SPACING / scale);
        context.fillStyle = theme.surface;
        context.fillRect(0, 0, width, AXIS_HEIGHT);
        context.fillStyle = theme.line;
        context.fillRect(0, AXIS_HEIGHT - 1, width, 1);
        context.fillStyle = theme.muted;
        for (let i = Math.ceil(from / step); i * step < to; i++) {
            const x = this.xOf(i * step);
            context.fillRect(x, AXIS_HEIGHT - 8, 1, 7);
            context.fillText(mark(i * step, step, overview.clock.scale), x + 4, AXIS_HEIGHT / 2);
        }
    }

    private forEachRun(
        { starts, ends, rows, flags }: Track,
        depth: number,
        visit: (run: Run) => void,
    ) {
        const { from, to, scale } = this.viewport;
        const end = rows[depth + 1];
        for (
            let at = firstAbove(ends, from - 0.5, rows[depth], end);
            at < end && starts[at] <= to;
        ) {
            const next = Math.max(
                firstAbove(ends, starts[at] + NARROWEST_CALL / scale, at, end),
                at + 1,
            );
            const middle = (starts[at] + ends[next - 1]) / 2;
            const isOne = next === at + 1 && !(flags[at] & IS_MERGED);
            visit({
                from: starts[at],
                to: ends[next - 1],
                at: firstAbove(ends, middle, at, next - 1),
                next,
                isOne,
            });
            at = next;
        }
    }

    private isLabelFound(track: Track, at: number): boolean {
        const isSearched = this.view.found && track.flags[at] & HAS_LABEL;
        return !!isSearched && this.fitsSearch(restOf(track, at));
    }

    private fillOf(track: Track, at: number): string {
        const { view } = this;
        if (track.kind !== "calls" || track.flags[at] & IS_WAIT) return view.theme.plain;
        const zone = track.zones[at];
        return this.isLabelFound(track, at)
            ? view.theme.zone(view.zones[zone])
            : fillOf(view, zone);
    }

    private row(track: Track, depth: number, y: number) {
        const { view, painter } = this;
        this.forEachRun(track, depth, ({ from, to, at, isOne }) => {
            const zone = track.kind === "calls" ? track.zones[at] : undefined;
            const fill = this.fillOf(track, at);
            const top = y + depth * ROW_HEIGHT;
            if (isOne) painter.box(from, to, top, fill, zone, () => captionOf(view, track, at));
            else painter.run(from, to, top, fill, zone);
        });
    }

    /** Each is a diamond, with its text as far as the next. */
    private messages(track: Track, y: number) {
        const { context, view, viewport } = this;
        const middle = y + ROW_HEIGHT / 2;
        this.forEachRun(track, 0, ({ from, at, next, isOne }) => {
            const x = Math.min(
                Math.max(this.xOf(from), MESSAGE_RADIUS),
                viewport.width - MESSAGE_RADIUS,
            );
            const isFaded = view.found && !this.isLabelFound(track, at);
            context.fillStyle = isFaded ? view.theme.plain : view.theme.accent;
            context.beginPath();
            context.moveTo(x - MESSAGE_RADIUS, middle);
            context.lineTo(x, middle - MESSAGE_RADIUS - 1);
            context.lineTo(x + MESSAGE_RADIUS, middle);
            context.lineTo(x, middle + MESSAGE_RADIUS + 1);
            context.fill();
            const limit = next < track.rows[1] ? this.xOf(track.starts[next]) : viewport.width;
            if (!isOne) return;
            this.painter.words(x + MESSAGE_RADIUS, y, limit - x - 2 * MESSAGE_RADIUS, () => [
                "",
                restOf(track, at).text ?? "",
            ]);
        });
    }

    private xOf(time: number): number {
        const { from, scale, width } = this.viewport;
        return Math.round(Math.max(-1, Math.min((time - from) * scale, width + 1)));
    }

    private isInView([from, to]: Stretch): boolean {
        return from < this.viewport.to && to > this.viewport.from;
    }

    private missingWidth({ keptFrom = -Infinity }: Track): number {
        return (keptFrom - this.viewport.from) * this.viewport.scale;
    }

    /** In pixels, and joined where they meet. None is too thin to see. */
    private spansOf(stretches: Stretch[]): Stretch[] {
        const spans: Stretch[] = [];
        for (const [from, to] of stretches.filter((one) => this.isInView(one))) {
            const [left, last] = [this.xOf(from), spans.at(-1)];
            const right = Math.max(this.xOf(to), left + NARROWEST_GAP);
            if (last && left >= last[0] && left <= last[1]) last[1] = Math.max(last[1], right);
            else spans.push([left, right]);
        }
        return spans;
    }

    private wash(spans: Stretch[], y: number, height: number, colour: string, strength: number) {
        const { context } = this;
        context.fillStyle = colour;
        context.globalAlpha = strength;
        for (const [left, right] of spans) context.fillRect(left, y, right - left, height);
        context.globalAlpha = 1;
    }

    private hatch(spans: Stretch[], y: number, height: number, colour: string) {
        const { context } = this;
        if (spans.length === 0) return;
        context.save();
        context.beginPath();
        for (const [left, right] of spans) context.rect(left, y, right - left, height);
        context.clip();
        context.beginPath();
        for (let x = -height; x < this.viewport.width; x += HATCH_SPACING) {
            context.moveTo(x, y + height);
            context.lineTo(x + height, y);
        }
        context.strokeStyle = colour;
        context.globalAlpha = 0.45;
        context.stroke();
        context.restore();
    }
}
