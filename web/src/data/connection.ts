// Fetches documents: from `lapse serve`, or from the page itself if it is a one-file export.

export type Order = "on" | "off" | "clear" | "timeline-on" | "timeline-off";

const isOneFile = document.getElementById("overview/0/0/0/0") !== null;

const headers = {
    Authorization: `Bearer ${new URLSearchParams(location.search).get("token") ?? ""}`,
    "Lapse-Viewer": crypto.getRandomValues(new Uint32Array(2)).join("-"),
};

async function ask(method: string, path: string): Promise<Response> {
    const response = await fetch(`page/${path}`, { method, headers }).catch(() => {
        throw new Error("lapse serve does not answer. If it was stopped, start it again.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
}

function unpack(key: string): Response {
    const packed = document.getElementById(key)?.textContent;
    if (!packed)
        throw new Error(
            "To stay small, this file leaves out that measure, thread, frame or code. lapse serve shows them all.",
        );
    const letters = atob(packed);
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

export async function fetchDocument(key: string): Promise<Response> {
    return isOneFile ? unpack(key) : ask("GET", `document/${key}`);
}

export async function sendOrder(order: Order): Promise<void> {
    await ask("POST", `order/${order}`);
}
