// Draws labelled boxes. They are gathered by colour, because a change of colour costs more than a box.
import { cutToFit, shortenName } from "../data/names";
import type { View } from "../view";

export const ROW_HEIGHT = 20;
const PADDING = 4;
export const NARROWEST_LABEL = 26;
const NARROWEST_LETTER = 3;
/** A selected box that is no wider has only a foot. */
const NARROWEST_OUTLINE = 6;
const PIN_WIDTH = 4;
const RING_OF_MOMENT = 7;

export interface Viewport {
    from: number;
    to: number;
    /** Pixels for each unit of the axis. */
    scale: number;
    /** How far it is scrolled. */
    top: number;
    width: number;
    height: number;
}

/** A zone's name, which loses its scopes first, and then a user's text, which loses its end. */
export type Caption = [name: string, text: string];

function fitCaption(context: CanvasRenderingContext2D, [name, text]: Caption, room: number) {
    const fits = (form: string) =>
        form.length * NARROWEST_LETTER <= room && context.measureText(form).width <= room;
    const start = name && `${name} · `;
    const end = text && cutToFit(text, (form) => fits(start + form));
    return end ? start + end : shortenName(name, fits);
}

export class Painter {
    /** The zones that have a box in full view. */
    readonly visible = new Set<number>();
    private readonly fills = new Map<string, number[]>();
    private readonly labels: [caption: Caption, x: number, y: number, room: number][] = [];
    private readonly outlines: [x: number, y: number, width: number][] = [];

    constructor(
        readonly context: CanvasRenderingContext2D,
        private readonly viewport: Viewport,
        private readonly view: View,
    ) {}

    /** Without a caption it has its zone's name, and without a zone it stands for several. */
    box(from: number, to: number, y: number, fill: string, zone?: number, caption?: () => Caption) {
        const [x, width] = this.pixelsOf(from, to);
        const top = y - this.viewport.top;
        this.fill(x, top, width > 3 ? width - 1 : width, fill, zone);
        if (caption) this.words(x, top, width, caption);
        else if (zone !== undefined)
            this.words(x, top, width, () => [zone ? this.view.zones[zone].label : "all", ""]);
    }

    /** Several calls that are too close to draw. It has no edge, which would make it look like one. */
    run(from: number, to: number, y: number, fill: string, zone?: number) {
        const [x, width] = this.pixelsOf(from, to);
        this.fill(x, y - this.viewport.top, width, fill, zone);
    }

    /** In a row, at this place on the canvas, if there is room. */
    words(x: number, top: number, width: number, caption: () => Caption) {
        if (width >= NARROWEST_LABEL)
            this.labels.push([caption(), x + PADDING, top + ROW_HEIGHT / 2, width - 2 * PADDING]);
    }

    /** Draws what has been gathered. `tint` may draw over the boxes, and under their words. */
    flush(tint?: () => void) {
        const { context, view } = this;
        for (const [fill, boxes] of this.fills) {
            context.fillStyle = fill;
            for (let i = 0; i < boxes.length; i += 3)
                context.fillRect(boxes[i], boxes[i + 1], boxes[i + 2], ROW_HEIGHT - 1);
        }
        tint?.();
        context.fillStyle = context.strokeStyle = view.theme.text;
        for (const [caption, x, y, room] of this.labels)
            context.fillText(fitCaption(context, caption, room), x, y);
        for (const [x, y, width] of this.outlines) {
            if (width > NARROWEST_OUTLINE)
                context.strokeRect(x + 0.5, y + 0.5, width - 1, ROW_HEIGHT - 2);
            else context.fillRect(x, y + ROW_HEIGHT - 5, width, 4);
        }
    }

    /** Marks a box that is too thin to draw, or at the edge one that is out of range. */
    pin(from: number, y: number) {
        const x = Math.min(this.pixelsOf(from, from)[0], this.viewport.width - PIN_WIDTH);
        this.context.fillStyle = this.view.theme.accent;
        this.context.fillRect(x, y - this.viewport.top, PIN_WIDTH, ROW_HEIGHT - 1);
    }

    /** A stretch of the axis, from top to bottom. */
    band(from: number, to: number) {
        const { context, viewport } = this;
        if (to < viewport.from || from > viewport.to) return;
        const [x, width] = this.pixelsOf(from, to);
        context.fillStyle = this.view.theme.accent;
        context.fillRect(x, 0, width, 3);
        if (from >= viewport.from) context.fillRect(x, 0, 1, viewport.height);
        if (to <= viewport.to) context.fillRect(x + width - 1, 0, 1, viewport.height);
        context.globalAlpha = 0.1;
        context.fillRect(x, 0, width, viewport.height);
        context.globalAlpha = 1;
    }

    /** The keyboard's cursor, or what the user has gone to. */
    ring(from: number, to: number, y: number) {
        const [x, width] = this.pixelsOf(from, to);
        this.context.save();
        this.context.strokeStyle = this.view.theme.accent;
        this.context.lineWidth = 2;
        // A moment has no width, so its ring goes around its mark.
        const margin = from === to ? RING_OF_MOMENT : 0;
        this.context.strokeRect(
            x - margin,
            y - this.viewport.top,
            width - 1 + 2 * margin,
            ROW_HEIGHT - 1,
        );
        this.context.restore();
    }

    private fill(x: number, top: number, width: number, fill: string, zone?: number) {
        let boxes = this.fills.get(fill);
        if (!boxes) this.fills.set(fill, (boxes = []));
        boxes.push(x, top, width);
        if (zone === undefined) return;
        if (top >= 0 && top + ROW_HEIGHT <= this.viewport.height) this.visible.add(zone);
        if (zone === this.view.zone?.id) this.outlines.push([x, top, width]);
    }

    /** Whole pixels are sharp, and faster to fill. */
    private pixelsOf(from: number, to: number): [x: number, width: number] {
        const { viewport } = this;
        const x = Math.round(Math.max(from - viewport.from, 0) * viewport.scale);
        const right = Math.round((Math.min(to, viewport.to) - viewport.from) * viewport.scale);
        return [x, Math.max(right - x, 1)];
    }
}
