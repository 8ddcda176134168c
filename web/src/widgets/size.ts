// An element's size, and a canvas that is sharp at that size.
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Size {
    width: number;
    height: number;
}

export function useSize(element: RefObject<HTMLElement>): Size {
    const [size, setSize] = useState({ width: 0, height: 0 });
    useLayoutEffect(() => {
        const box = element.current;
        if (!box) return;
        const measure = () => setSize({ width: box.clientWidth, height: box.clientHeight });
        const observer = new ResizeObserver(measure);
        measure();
        observer.observe(box);
        return () => observer.disconnect();
    }, []);
    return size;
}

/** Of a digit in the page's font, in pixels. */
export function letterWidth(): number {
    const context = document.createElement("canvas").getContext("2d");
    const { fontSize, fontFamily } = getComputedStyle(document.body);
    if (context) context.font = `${fontSize} ${fontFamily}`;
    return context?.measureText("0").width ?? parseFloat(fontSize);
}

/** Clears it. The context then counts in the page's pixels. */
export function startDrawing(canvas: HTMLCanvasElement | null, size: Size, font: string) {
    const context = size.width > 0 && size.height > 0 ? canvas?.getContext("2d") : undefined;
    if (!canvas || !context) return undefined;
    const width = Math.round(size.width * devicePixelRatio);
    const height = Math.round(size.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
    canvas.style.width = `${size.width}px`;
    canvas.style.height = `${size.height}px`;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, size.width, size.height);
    context.font = font;
    context.textAlign = "left";
    context.textBaseline = "middle";
    return context;
}
