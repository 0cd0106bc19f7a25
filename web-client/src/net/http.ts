import { signal } from "@preact/signals";
import { browserStore } from "../storage";

const TIMEOUT_MS = 15_000;
/** On each of the server's own answers: the version of its page, a blank, and a name for this run of the server. */
const SERVER_HEADER = "Diecast-Server";

/** The server, or a proxy before it, answered with an error. */
export class Refused extends Error {}

/** A proxy wants the user to sign in again, which only a visit to the page's address can start. */
export class SignedOut extends Error {
  constructor() {
    super("Your sign-in has expired.");
  }
}

/** The server that answered last would send another page than this one. */
export const pageIsOutdated = signal(false);
let ownVersion: string | undefined;

/** Servers under different prefixes of one origin share its storage. */
function credentialKey(): string {
  const { pathname } = new URL(".", location.href);
  return pathname === "/" ? "credential" : `credential.${pathname}`;
}

/** Empty if this browser has opened no link. A proxy may still vouch for its user. */
export const storedCredential = (): string => browserStore.get(credentialKey()) ?? browserStore.get("credential") ?? "";

export function storeCredential(credential: string): void {
  browserStore.set(credentialKey(), credential);
}

export function authorization(): Record<string, string> {
  const credential = storedCredential();
  return credential ? { Authorization: `Bearer ${credential}` } : {};
}

/** Relative to the page, so that it works under any prefix. Empty parameters are left out. */
export function withQuery(path: string, parameters: Readonly<Record<string, string>>): string {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return query ? `${path}?${query}` : path;
}

/** Which server gave this answer. Empty if a proxy did. */
export const serverOf = ({ headers }: Response): string => headers.get(SERVER_HEADER) ?? "";

/** Returns the server's own answer if it succeeded or has one of the `expected` statuses, and else throws. */
export async function checked(response: Response, expected: readonly number[] = []): Promise<Response> {
  const { ok, status, type } = response;
  const [version] = serverOf(response).split(" ");
  if (!version) {
    // Some proxies answer with their sign-in page and a 200.
    if (ok || type === "opaqueredirect" || status === 401 || status === 403) throw new SignedOut();
    if (status === 413) throw new Refused("The file is too large for a proxy in front of the server.");
    throw new Refused(status >= 502 && status <= 504 ? "" : `A proxy answered with status ${status}.`);
  }
  pageIsOutdated.value = version !== (ownVersion ??= version);
  if (ok || expected.includes(status)) return response;
  throw new Refused(await response.text());
}

export interface RequestOptions {
  readonly method?: string;
  readonly body?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** Throws `Refused` or `SignedOut`, or another error if nothing answers. */
export async function request(
  path: string,
  expected: readonly number[] = [],
  options: RequestOptions = {},
): Promise<Response> {
  const response = await fetch(path, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...options,
    headers: { ...authorization(), ...options.headers },
    redirect: "manual", // A sign-in page is of another origin, and would look like a failure of the network.
  });
  return checked(response, expected);
}

/** A sentence for an error of `request`. */
export const whyFailed = (error: unknown): string =>
  ((error instanceof Refused || error instanceof SignedOut) && error.message) || "The server does not answer.";
