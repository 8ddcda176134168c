// Draws labelled boxes. They are gathered by colour, because a change of colour costs more than a box.
import { shortenName } from "../data/names";
import type { View } from "../view";

export const ROW_HEIGHT = 20;
const PADDING = 4;
export const NARROWEST_LABEL = 26;
const NARROWEST_LETTER = 3;
const PIN_WIDTH = 4;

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

function fitText(context: CanvasRenderingContext2D, text: string, room: number): string {
    return shortenName(
        text,
        (form) => form.length * NARROWEST_LETTER <= room && context.measureText(form).width <= room,
    );
}

export class Painter {
    /** The zones that have a box in full view. */
    readonly visible = new Set<number>();
    private readonly fills = new Map<string, number[]>();
    private readonly labels: [text: string, x: number, y: number, room: number][] = [];
    private readonly outlines: [x: number, y: number, width: number][] = [];

    constructor(
        readonly context: CanvasRenderingContext2D,
        private readonly viewport: Viewport,
        private readonly view: View,
    ) {}

    /** Without a zone it stands for several, and has no label. */
    box(from: number, to: number, y: number, fill: string, zone?: number) {
        const [x, width] = this.pixelsOf(from, to);
        const top = y - this.viewport.top;
        let boxes = this.fills.get(fill);
        if (!boxes) this.fills.set(fill, (boxes = []));
        boxes.push(x, top, width > 3 ? width - 1 : width);
        if (zone === undefined) return;
        if (top >= 0 && top + ROW_HEIGHT <= this.viewport.height) this.visible.add(zone);
        if (zone === this.view.zone?.id) this.outlines.push([x, top, width]);
        const label = zone === 0 ? "all" : this.view.zones[zone].label;
        if (width >= NARROWEST_LABEL)
            this.labels.push([label, x + PADDING, top + ROW_HEIGHT / 2, width - 2 * PADDING]);
    }

    /** Draws what has been gathered. */
    flush() {
        const { context, view } = this;
        for (const [fill, boxes] of this.fills) {
            context.fillStyle = fill;
            for (let i = 0; i < boxes.length; i += 3)
                context.fillRect(boxes[i], boxes[i + 1], boxes[i + 2], ROW_HEIGHT - 1);
        }
        context.fillStyle = context.strokeStyle = view.theme.text;
        for (const [text, x, y, room] of this.labels)
            context.fillText(fitText(context, text, room), x, y);
        for (const [x, y, width] of this.outlines) {
            if (width > 4) context.strokeRect(x + 0.5, y + 0.5, width - 2, ROW_HEIGHT - 2);
            else context.fillRect(x, y + ROW_HEIGHT - 5, width, 4);
        }
    }

    /** Marks a box that is too thin to draw, or at the edge one that is out of range. */
    pin(from: number, y: number) {
        const x = Math.min(this.pixelsOf(from, from)[0], this.viewport.width - PIN_WIDTH);
        this.context.fillStyle = this.view.theme.accent;
        this.context.fillRect(x, y - this.viewport.top, PIN_WIDTH, ROW_HEIGHT - 1);
    }

    /** The keyboard's cursor. */
    ring(from: number, to: number, y: number) {
        const [x, width] = this.pixelsOf(from, to);
        this.context.save();
        this.context.strokeStyle = this.view.theme.accent;
        this.context.lineWidth = 2;
        this.context.strokeRect(x, y - this.viewport.top, width - 1, ROW_HEIGHT - 1);
        this.context.restore();
    }

    /** Whole pixels are sharp, and faster to fill. */
    private pixelsOf(from: number, to: number): [x: number, width: number] {
        const { viewport } = this;
        const x = Math.round(Math.max(from - viewport.from, 0) * viewport.scale);
        const right = Math.round((Math.min(to, viewport.to) - viewport.from) * viewport.scale);
        return [x, Math.max(right - x, 1)];
    }
}
