// Tells where one action of the user's ends and the next begins, so that each is one step of Back.

/** A wheel that rests for longer than this begins a new action. */
const WHEEL_REST_MS = 1000;
const KEYS_THAT_END_TYPING = ["Enter", "Escape", "ArrowDown", "Tab"];

let last: Event | undefined;

function isTyping(event?: Event): boolean {
    return event?.type === "input" && event.target instanceof HTMLInputElement;
}

function continuesAction(event: Event): boolean {
    if (event instanceof WheelEvent)
        return last?.type === "wheel" && event.timeStamp - last.timeStamp < WHEEL_REST_MS;
    if (event instanceof KeyboardEvent) return event.repeat;
    if (event.type === "mousedown") return (event as MouseEvent).detail > 1;
    // Only a click that no pointer made has not begun yet.
    if (event.type === "click") return (event as MouseEvent).detail > 0;
    return isTyping(event) && isTyping(last);
}

export function onNewAction(begin: () => void) {
    const listen = (event: Event) => {
        const isKeyInField =
            event instanceof KeyboardEvent && event.target instanceof HTMLInputElement;
        if (isKeyInField && !KEYS_THAT_END_TYPING.includes(event.key)) return;
        if (!continuesAction(event)) begin();
        last = event;
    };
    for (const type of ["mousedown", "touchstart", "click", "keydown", "input", "wheel"])
        addEventListener(type, listen, { capture: true, passive: true });
    addEventListener("popstate", () => (last = undefined));
}
