import type { ReadonlySignal } from "@preact/signals";
import { AccessDenied, type Access } from "./access";
import { Refused, SignedOut } from "./http";

/** How a page stands with its server. */
export type Standing =
  | { readonly kind: "connecting" | "online" }
  /** Trying again by itself. `reason` may be empty. */
  | { readonly kind: "offline"; readonly reason: string }
  /** Waiting for a link, for its link to be renewed, or for its layout to come back. */
  | { readonly kind: "locked"; readonly reason: string; readonly why: AccessDenied["why"] }
  | { readonly kind: "signed-out" }
  /** A library's layout could not be loaded. Asking again would load it again, so that is left to the user. */
  | { readonly kind: "failed" };

/** What keeps a page in touch with its server: a layout's socket, or the library's polling. */
export interface Line {
  readonly access: Access;
  readonly state: ReadonlySignal<Standing>;
  /** Tries at once, with a link's code if there is one. */
  connect(code?: string): void;
}

/** For an error of `Access`. Only the server's own refusal counts as a loss of access. */
export function standingAfter(error: unknown): Standing {
  if (error instanceof AccessDenied) return { kind: "locked", reason: error.message, why: error.why };
  if (error instanceof SignedOut) return { kind: "signed-out" };
  return { kind: "offline", reason: error instanceof Refused ? error.message : "" };
}

/** Asking again is of no use until the user has done something. */
export const waitsForUser = (state: Standing): boolean =>
  state.kind === "signed-out" || state.kind === "failed" || (state.kind === "locked" && state.why === "unknown");
