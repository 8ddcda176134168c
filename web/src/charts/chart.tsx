// A canvas that pans and zooms over a scene, by pointer and by keyboard.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { View } from "../view";
import { Tip } from "../widgets/parts";
import { startDrawing, useSize } from "../widgets/size";
import { NARROWEST_LABEL, Painter, ROW_HEIGHT, type Viewport } from "./painter";
import { type Direction, type Place, type Range, type Scene, clampRange } from "./scene";

/** The address follows once the hand rests: browsers limit how often it may change. */
const REST_MS = 150;
const SMALLEST_DRAG = 4;
/** How many callers show above a box that is scrolled to. */
const ROWS_ABOVE = 3;

const ARROWS: Partial<Record<string, Direction>> = {
    ArrowLeft: "left",
    ArrowRight: "right",
    ArrowUp: "up",
    ArrowDown: "down",
};

/** How each key changes the width, and by what part of it the view slides. */
const MOVES: Partial<Record<string, [factor: number, slide: number]>> = {
    w: [0.7, 0],
    "+": [0.7, 0],
    "=": [0.7, 0],
    s: [1 / 0.7, 0],
    "-": [1 / 0.7, 0],
    a: [1, -0.15],
    d: [1, 0.15],
};

interface Props<Item> {
    view: View;
    label: string;
    scene: Scene<Item>;
    range: Range;
    /** Undefined is the range that it started with. */
    onRange: (range: Range | undefined) => void;
    /** If it is given, a drag along the heading or with Shift sweeps out a stretch. */
    onSweep?: (stretch: Range) => void;
}

/** The keyboard's cursor. `part` is how far along the extent its middle was. */
interface Mark<Item> {
    item: Item;
    subject: unknown;
    part: number;
    y: number;
}

/** After a new reading, it is on whatever has taken its place. */
function itemOf<Item>(mark: Mark<Item>, scene: Scene<Item>, viewport: Viewport) {
    const [low, high] = scene.extent;
    if (mark.subject === scene.subject) return mark.item;
    return scene.itemAt(low + mark.part * (high - low), mark.y, viewport);
}

export function Chart<Item>({ view, label, scene, range, onRange, onSweep }: Props<Item>) {
    const frame = useRef<HTMLDivElement>(null);
    const canvas = useRef<HTMLCanvasElement>(null);
    const drag = useRef<{ x: number; y: number; hasMoved: boolean; sweeps?: boolean }>();
    const moving = useRef<{ range: Range; timer: number }>();
    const visible = useRef(new Set<number>());
    const size = useSize(frame);
    const [, setMoves] = useState(0);
    const [top, setTop] = useState(0);
    const [pointer, setPointer] = useState<{ clientX: number; clientY: number }>();
    const [swept, setSwept] = useState<Range>();
    const [mark, setMark] = useState<Mark<Item>>();

    const current = () => clampRange(moving.current?.range ?? range, scene.extent);
    const [from, to] = current();
    const viewport = { from, to, scale: size.width / (to - from), top, ...size };
    const cursor = useMemo(() => mark && itemOf(mark, scene, viewport), [mark, scene.subject]);
    const corner = canvas.current?.getBoundingClientRect() ?? { left: 0, top: 0 };

    const { zone, found, errand } = view;
    const isSelected = (id: number) => id === zone?.id;
    const isFound = (id: number) => found?.[id] ?? false;
    const isReady = size.height > 0;
    const pinned = useMemo(
        () => [zone && scene.find(isSelected), found && scene.find(isFound)],
        [scene.subject, zone, found],
    );

    useLayoutEffect(() => {
        const context = startDrawing(canvas.current, size, view.theme.font);
        if (!context) return;
        const painter = new Painter(context, viewport, view);
        scene.draw(painter, viewport);
        const inView = [...(visible.current = painter.visible)];
        [isSelected, isFound].forEach((isWanted, i) => {
            const best = pinned[i] && !inView.some(isWanted) ? scene.placeOf(pinned[i]) : undefined;
            if (best) painter.pin(best.from, best.y);
        });
        for (const place of [
            scene.picked,
            cursor === undefined ? undefined : scene.placeOf(cursor),
        ])
            if (place && place.to >= from && place.from <= to)
                painter.ring(place.from, place.to, place.y);
        if (swept) painter.band(...swept);
    }, [scene, view, from, to, top, size, cursor, swept]);
    useLayoutEffect(() => () => clearTimeout(moving.current?.timer), []);

    useLayoutEffect(() => reveal(isFound), [view.selection.search, isReady]);
    useLayoutEffect(() => reveal(isSelected), [zone?.key, isReady]);
    useLayoutEffect(revealPicked, [scene.picked?.from, scene.picked?.y, isReady]);
    useLayoutEffect(runErrand, [errand, isReady]);

    function scrollTo({ y }: Place) {
        const above = Math.min(ROWS_ABOVE * ROW_HEIGHT, Math.max(size.height - 3 * ROW_HEIGHT, 0));
        frame.current?.scrollTo({ top: y - scene.heading - above });
    }

    /** It scrolls only if no wanted box is in view. */
    function reveal(isWanted: (zone: number) => boolean) {
        const isHidden = isReady && (zone ?? found) && ![...visible.current].some(isWanted);
        const item = isHidden ? scene.find(isWanted, viewport) : undefined;
        if (item !== undefined) scrollTo(scene.placeOf(item));
    }

    function revealPicked() {
        const { picked } = scene;
        if (!picked || !isReady) return;
        if (picked.y < top + scene.heading || picked.y + ROW_HEIGHT > top + size.height)
            scrollTo(picked);
    }

    function runErrand() {
        if (!errand || !isReady) return;
        view.setErrand(undefined);
        const item = scene.find(isSelected);
        if (item === undefined) return;
        const place = scene.placeOf(item);
        const isReadable = (place.to - place.from) * viewport.scale >= NARROWEST_LABEL;
        if (errand === "open link" && isReadable) return;
        zoomTo(item);
        scrollTo(place);
    }

    function settle(next: Range | undefined) {
        clearTimeout(moving.current?.timer);
        moving.current = undefined;
        setMoves((moves) => moves + 1);
        onRange(next && clampRange(next, scene.extent));
    }

    /** `anchor` is the part of the width at which nothing moves while it zooms. */
    function move(factor: number, slide: number, anchor = 0.5) {
        const [low, high] = current();
        const start = low + (high - low) * (anchor * (1 - factor) + slide);
        const next = clampRange([start, start + (high - low) * factor], scene.extent);
        clearTimeout(moving.current?.timer);
        moving.current = { range: next, timer: setTimeout(() => settle(next), REST_MS) };
        setMoves((moves) => moves + 1);
    }

    const positionOf = (clientX: number) => from + (clientX - corner.left) / viewport.scale;
    const isOnHeading = (clientY: number) => clientY - corner.top < scene.heading;

    function itemUnder({ clientX, clientY }: { clientX: number; clientY: number }) {
        const y = clientY - corner.top + top;
        return isOnHeading(clientY) ? undefined : scene.itemAt(positionOf(clientX), y, viewport);
    }

    function choose(item: Item | undefined) {
        const id = item === undefined ? 0 : scene.placeOf(item).zone;
        view.select({ zone: id === 0 ? "" : view.zones[id].key });
    }

    function zoomTo(item: Item | undefined) {
        const place = item === undefined ? undefined : scene.placeOf(item);
        // What has no length is neared by a step.
        const margin = place?.from === place?.to ? (to - from) / 20 : 0;
        settle(place && [place.from - margin, place.to + margin]);
    }

    function moveCursor(direction: Direction) {
        const item =
            cursor === undefined ? scene.firstItem(viewport) : scene.neighbour(cursor, direction);
        if (item === undefined) return;
        const place = scene.placeOf(item);
        const [low, high] = scene.extent;
        const part = ((place.from + place.to) / 2 - low) / (high - low);
        setMark({ item, subject: scene.subject, part, y: place.y });
        setPointer(undefined);
        choose(item);
        if (place.to <= from || place.from >= to) move(1, (place.from - from) / (to - from) - 0.1);
        const highest = Math.max(top, place.y + ROW_HEIGHT - size.height);
        frame.current?.scrollTo({ top: Math.min(highest, place.y - scene.heading) });
    }

    function onKeyDown(event: KeyboardEvent) {
        const direction = ARROWS[event.key];
        const motion = MOVES[event.key];
        if (event.ctrlKey || event.metaKey || event.altKey) return;
        if (direction) moveCursor(direction);
        else if (motion) move(...motion);
        else if (event.key === "Enter") zoomTo(cursor);
        else if (event.key === "0") zoomTo(undefined);
        else return;
        event.preventDefault();
    }

    function onWheel(event: WheelEvent) {
        const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT;
        const [across, along] = [event.deltaX * pixels, event.deltaY * pixels];
        event.preventDefault();
        if (event.shiftKey) frame.current?.scrollBy(0, across + along);
        else if (Math.abs(across) > Math.abs(along)) move(1, across / size.width);
        else move(Math.exp(along / 400), 0, (event.clientX - corner.left) / size.width);
    }

    function onPointerDown({ clientX, clientY, shiftKey, pointerId }: PointerEvent) {
        const sweeps = onSweep && (shiftKey || isOnHeading(clientY));
        drag.current = { x: clientX, y: clientY, hasMoved: false, sweeps };
        canvas.current?.setPointerCapture(pointerId);
    }

    function onPointerUp() {
        if (swept) onSweep?.(swept);
        setSwept(undefined);
    }

    function onPointerMove({ clientX, clientY, buttons }: PointerEvent) {
        const held = buttons === 1 ? drag.current : undefined;
        setPointer(held ? undefined : { clientX, clientY });
        if (!held) return;
        held.hasMoved ||= Math.hypot(clientX - held.x, clientY - held.y) >= SMALLEST_DRAG;
        if (!held.hasMoved) return;
        if (held.sweeps) {
            const [one, other] = [held.x, clientX].map(positionOf);
            return setSwept([
                Math.max(Math.min(one, other), from),
                Math.min(Math.max(one, other), to),
            ]);
        }
        move(1, (held.x - clientX) / size.width);
        frame.current?.scrollBy(0, held.y - clientY);
        drag.current = { x: clientX, y: clientY, hasMoved: true };
    }

    function tip() {
        const item = pointer ? itemUnder(pointer) : cursor;
        if (item === undefined || moving.current) return undefined;
        const place = scene.placeOf(item);
        if (place.to < from || place.from > to) return undefined;
        const x = pointer?.clientX ?? corner.left + Math.max(place.from - from, 0) * viewport.scale;
        const y = pointer?.clientY ?? corner.top + place.y - top + ROW_HEIGHT / 2;
        return <Tip x={x} y={y} {...scene.describe(item)} />;
    }

    return (
        <div
            class="chart"
            ref={frame}
            role="application"
            aria-label={label}
            tabIndex={0}
            onKeyDown={onKeyDown}
            onBlur={() => setMark(undefined)}
            onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        >
            <div style={{ height: Math.max(scene.height, size.height) }}>
                <canvas
                    ref={canvas}
                    onWheel={onWheel}
                    class={onSweep && pointer && isOnHeading(pointer.clientY) ? "sweeps" : ""}
                    onPointerDown={onPointerDown}
                    onPointerUp={onPointerUp}
                    onPointerCancel={() => setSwept(undefined)}
                    onPointerMove={onPointerMove}
                    onPointerLeave={() => setPointer(undefined)}
                    onClick={(event) => {
                        if (!drag.current?.hasMoved) choose(itemUnder(event));
                    }}
                    onDblClick={(event) => zoomTo(itemUnder(event))}
                />
            </div>
            {tip()}
        </div>
    );
}
