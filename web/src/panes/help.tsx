// The list of keys.

const KEYS: Record<string, [keys: string, effect: string][]> = {
    Anywhere: [
        ["1 2 3 4 5", "top-down, bottom-up, timeline, counters, code"],
        ["/", "search for words, or with a glob such as parse_*"],
        ["Esc", "let go of the search, zone, zoom, stretch, frame or filter"],
        ["Tab", "go to the next pane or control"],
        ["p", "pause or resume a live view"],
        ["t", "light or dark"],
    ],
    "Flame graph and timeline": [
        ["← → ↑ ↓", "select a box, as a click does"],
        ["Enter", "zoom to it, as a double click does"],
        ["w s", "zoom in and out, as the wheel does"],
        ["a d", "pan, as a drag does"],
        ["0", "reset the zoom"],
        ["n N", "the next or previous label found, or else of the zone's slowest calls"],
    ],
    "Frames and table": [
        ["← →", "pick a frame"],
        ["↑ ↓", "select a zone"],
        ["Enter", "go to it in the chart, as a double click does"],
    ],
};

export function showHelp() {
    document.querySelector("dialog")?.showModal();
}

export function Help() {
    return (
        <dialog aria-label="Keys" onClick={(event) => event.currentTarget.close()}>
            {Object.entries(KEYS).map(([title, rows]) => (
                <>
                    <h3>{title}</h3>
                    {rows.map(([keys, effect]) => (
                        <p>
                            <span>
                                {keys.split(" ").map((key) => (
                                    <kbd>{key}</kbd>
                                ))}
                            </span>
                            {effect}
                        </p>
                    ))}
                </>
            ))}
            <button>Close</button>
        </dialog>
    );
}
