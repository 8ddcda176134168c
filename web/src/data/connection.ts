// Fetches documents: from `lapse serve`, or from the page itself if it is a one-file export.
import { recall, remember } from "../stored";

export type Order = "on" | "off" | "clear" | "timeline-on" | "timeline-off";

/** The server is out of reach; or it no longer has the page's reading; or it only lacks this. */
export class Fault extends Error {
    constructor(
        readonly kind: "lost" | "stale" | "refused",
        message: string,
    ) {
        super(message);
    }
}

/** Gives back a fault that leaves the page's reading as it is, and throws any other. */
export function bear(fault: unknown): Fault {
    if (!(fault instanceof Fault) || fault.kind === "stale") throw fault;
    return fault;
}

export const isOneFile = document.getElementById("overview/0/0/0/0") !== null;

/** A reloaded page takes over its old place at the server. A copy of an open tab must not. */
function nameViewer(): string {
    const name =
        recall("sessionStorage", "viewer") ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
    remember("sessionStorage", "viewer");
    addEventListener("pagehide", () => remember("sessionStorage", "viewer", name));
    return name;
}

const headers = {
    Authorization: `Bearer ${new URLSearchParams(location.search).get("token") ?? ""}`,
    "Lapse-Viewer": nameViewer(),
};

/** The server that gave the last overview. */
let server: string | null = null;

function failAsLost(): never {
    throw new Fault(
        "lost",
        "lapse serve does not answer. If it has stopped, start it again and open the new address that it prints.",
    );
}

async function ask(method: string, path: string): Promise<Response> {
    const response = await fetch(`page/${path}`, { method, headers }).catch(failAsLost);
    if (response.status === 401)
        throw new Fault(
            "lost",
            "Another lapse serve now has this port, with a new token. Open the address that it printed.",
        );
    const sender = response.headers.get("Lapse-Server");
    if (path.startsWith("document/overview/")) server = sender;
    if (response.status === 410 || (response.ok && sender !== server))
        throw new Fault(
            "stale",
            "lapse serve no longer had these figures, so they were read anew.",
        );
    if (!response.ok) throw new Fault("refused", await response.text());
    return response;
}

function unpack(key: string): Response {
    const packed = document.getElementById(key)?.textContent;
    if (!packed)
        throw new Fault(
            "refused",
            "To stay small, this file leaves out that measure, thread, frame, stretch, call or code. lapse serve shows them all.",
        );
    const letters = atob(packed);
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

export async function fetchBytes(key: string): Promise<ArrayBuffer> {
    if (isOneFile) return unpack(key).arrayBuffer();
    return (await ask("GET", `document/${key}`)).arrayBuffer().catch(failAsLost);
}

export async function fetchJson<T>(key: string): Promise<T> {
    return JSON.parse(new TextDecoder().decode(await fetchBytes(key))) as T;
}

export async function sendOrder(order: Order): Promise<void> {
    await ask("POST", `order/${order}`);
}
