// The handle between two panes. It sets the size of the one after it, which the browser remembers.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { recall, remember } from "../stored";

const LEAST_PERCENT = 10;
const KEY_STEP_PERCENT = 4;

interface Props {
    name: string;
    /** Of the handle itself. */
    orientation: "vertical" | "horizontal";
}

export function Splitter({ name, orientation }: Props) {
    const handle = useRef<HTMLDivElement>(null);
    const [percent, setPercent] = useState(() => Number(recall("localStorage", name)) || undefined);
    const isVertical = orientation === "vertical";

    useLayoutEffect(() => {
        const pane = handle.current?.nextElementSibling as HTMLElement | null;
        pane?.style.setProperty("--size", percent ? `${percent}%` : "");
    }, [percent]);

    /** The part of the two panes' room that lies after a point. */
    function percentAfter({ x, y }: { x: number; y: number }): number {
        const room = handle.current?.parentElement?.getBoundingClientRect() ?? new DOMRect();
        return 100 * (isVertical ? (room.right - x) / room.width : (room.bottom - y) / room.height);
    }

    function resize(wanted?: number) {
        const next = wanted && Math.max(LEAST_PERCENT, Math.min(wanted, 100 - 2 * LEAST_PERCENT));
        remember("localStorage", name, next?.toFixed(1));
        setPercent(next);
    }

    function onKeyDown(event: KeyboardEvent) {
        const keys = isVertical ? ["ArrowRight", "ArrowLeft"] : ["ArrowDown", "ArrowUp"];
        const corner = handle.current?.nextElementSibling?.getBoundingClientRect();
        if (!keys.includes(event.key) || !corner || event.altKey) return;
        event.preventDefault();
        resize(percentAfter(corner) + (event.key === keys[0] ? -1 : 1) * KEY_STEP_PERCENT);
    }

    return (
        <div
            ref={handle}
            class={`splitter ${orientation}`}
            role="separator"
            aria-label={name}
            aria-orientation={orientation}
            aria-valuenow={percent && Math.round(percent)}
            title="Drag to resize; double click to reset"
            tabIndex={0}
            onKeyDown={onKeyDown}
            onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
            onPointerMove={(event) => {
                if (event.currentTarget.hasPointerCapture(event.pointerId))
                    resize(percentAfter(event));
            }}
            onDblClick={() => resize(undefined)}
        />
    );
}
