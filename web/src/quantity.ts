// Figures in words, rounded as the text report rounds them.
import type { Scale } from "./data/documents";

function fittingUnit(value: number, scale: Scale) {
    return scale.find(([, size]) => value / size < 999.5) ?? scale[scale.length - 1];
}

export function inScale(value: number, scale: Scale): string {
    if (scale.length === 0) return real(value);
    const [name, size] = fittingUnit(value, scale);
    const shown = value / size;
    const isWhole = (size === 1 && Number.isInteger(shown)) || shown >= 99.95;
    const decimals = isWhole ? 0 : shown >= 9.995 ? 1 : 2;
    const rounded = Math.floor(shown * 10 ** decimals + 0.5) / 10 ** decimals;
    return `${rounded.toFixed(decimals)} ${name}`.trim();
}

/** A mark on an axis, with as many digits as tell it from the next. Only powers of ten are round. */
export function mark(value: number, step: number, scale: Scale): string {
    if (scale.length === 0) return count(value);
    const round = scale.filter(([, size]) => Number.isInteger(Math.log10(size)));
    const [name, size] = fittingUnit(Math.max(value, step), round);
    const decimals = Math.max(0, -Math.floor(Math.log10(step / size) + 1e-9));
    return value === 0 ? "0" : `${(value / size).toFixed(decimals)} ${name}`.trim();
}

export function count(value: number): string {
    return value.toLocaleString("en-US");
}

export function plural(value: number, one: string, many = `${one}s`): string {
    return `${count(value)} ${value === 1 ? one : many}`;
}

/** With up to so many digits, but all of those before the point. */
export function real(value: number, digits = 3): string {
    if (value === 0 || !isFinite(value)) return value === 0 ? "0" : value.toLocaleString("en-US");
    const power = Math.floor(Math.log10(Math.abs(value)));
    if (power >= 15 || power < -3) return Number(value.toPrecision(digits)).toExponential();
    return value.toLocaleString("en-US", { maximumSignificantDigits: Math.max(digits, power + 1) });
}

/** Seven digits, as a float has; or more, if these values differ only beyond them. */
export function digitsToTellApart(values: Iterable<number | null>): number {
    const distinct = [...new Set(values)].filter((value) => value !== null);
    let digits = 7;
    while (
        digits < 15 &&
        new Set(distinct.map((v) => v.toPrecision(digits))).size < distinct.length
    )
        digits++;
    return digits;
}

export function share(part: number, whole: number): string {
    return whole > 0 ? `${(Math.round((1000 * part) / whole) / 10).toFixed(1)}%` : "";
}

export function signed(value: number, text: string): string {
    return value === 0 ? "" : `${value > 0 ? "+" : "-"}${text}`;
}

export function growth(before: number, after: number): string {
    return before === 0 ? "" : signed(after - before, share(Math.abs(after - before), before));
}

/** The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`. */
export function roundStep(least: number): number {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}
