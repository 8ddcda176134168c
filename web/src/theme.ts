// Light and dark, and the colours that canvases draw with. A zone has one colour in every pane.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Zone } from "./data/documents";
import { recall, remember } from "./stored";

const INKS = [
    "surface",
    "band",
    "line",
    "muted",
    "text",
    "accent",
    "plain",
    "faded",
    "worse",
] as const;
/** Neighbours in the list are far apart on the colour wheel. */
const HUES = [250, 60, 150, 10, 305, 105, 200];

export interface Theme extends Record<(typeof INKS)[number], string> {
    isDark: boolean;
    font: string;
    zone: (zone: Zone) => string;
    /** From -1, which is much faster, to 1. */
    change: (amount: number) => string;
}

/** Colours go out in turn and then stay, so the zones that are asked for first differ most. */
const turns = new Map<string, number>();

export function turnOf(zone: Zone): number {
    if (!turns.has(zone.key)) turns.set(zone.key, turns.size);
    return turns.get(zone.key) ?? 0;
}

function makeTheme(isDark: boolean): Theme {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    const style = getComputedStyle(document.documentElement);
    const inks = INKS.map((name) => [name, style.getPropertyValue(`--${name}`)]);
    const tones = isDark
        ? ["0.54 0.105", "0.43 0.075", "0.5 0.055"]
        : ["0.8 0.1", "0.89 0.06", "0.76 0.06"];
    const fills = tones.flatMap((tone, i) => HUES.map((hue) => `oklch(${tone} ${hue + 18 * i})`));
    return {
        ...(Object.fromEntries(inks) as Record<(typeof INKS)[number], string>),
        isDark,
        font: `12px ${style.fontFamily}`,
        zone: (zone) => fills[turnOf(zone) % fills.length],
        change(amount) {
            const strength = Math.round(Math.min(Math.abs(amount), 1) * 10) / 10;
            const lightness = isDark ? 0.37 + 0.15 * strength : 0.91 - 0.19 * strength;
            return `oklch(${lightness} ${0.15 * strength} ${amount > 0 ? 25 : 245})`;
        },
    };
}

/** It follows the system, unless it has been switched away from that. */
export function useTheme(): [Theme, () => void] {
    const system = useMemo(() => matchMedia("(prefers-color-scheme: dark)"), []);
    const [isSystemDark, setSystemDark] = useState(system.matches);
    const [chosen, setChosen] = useState(() => recall("localStorage", "theme"));
    const isDark = chosen ? chosen === "dark" : isSystemDark;
    useEffect(() => {
        system.onchange = () => setSystemDark(system.matches);
    }, []);
    function switchTheme() {
        const next = isDark !== isSystemDark ? undefined : isDark ? "light" : "dark";
        remember("localStorage", "theme", next);
        setChosen(next);
    }
    return [useMemo(() => makeTheme(isDark), [isDark]), switchTheme];
}
