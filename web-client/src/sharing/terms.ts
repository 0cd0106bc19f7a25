import { Role } from "../generated/diecast_pb";
import type { AccessTerms } from "../generated/sharing_pb";
import { counted, shortened } from "../format";

export const HOUR_S = 3600;
export const DAY_S = 24 * HOUR_S;

const ROLES = {
  [Role.UNSPECIFIED]: { name: "", may: "" },
  [Role.VIEWER]: { name: "Viewer", may: "Can look, measure, follow others and read comments." },
  [Role.REVIEWER]: { name: "Reviewer", may: "Can also comment, sketch, add markers and waive them." },
  [Role.OWNER]: { name: "Owner", may: "Can do everything, and share the layout." },
};

export const roleName = (role: Role): string => ROLES[role].name;
export const roleAllows = (role: Role): string => ROLES[role].may;

/** Empty for all. Only owners are told how many. */
export function layersName({ scope, someLayers }: AccessTerms): string {
  if (scope?.layers.length) return counted(scope.layers.length, "layer");
  return someLayers ? "some layers" : "";
}

/** Such as "one cell · 2 layers". Empty for the whole layout. */
export function scopeName(terms: AccessTerms): string {
  return [terms.scope?.cell && "one cell", layersName(terms)].filter(Boolean).join(" · ");
}

/** Such as "7 days". */
export function spanName(seconds: number): string {
  if (seconds >= 1.5 * DAY_S) return counted(Math.round(seconds / DAY_S), "day");
  if (seconds >= 1.5 * HOUR_S) return counted(Math.round(seconds / HOUR_S), "hour");
  return counted(Math.max(1, Math.round(seconds / 60)), "minute");
}

/** One line for a list. */
export function summary(terms: AccessTerms): string {
  const revisions =
    terms.role === Role.OWNER
      ? ""
      : !terms.linkId
        ? "of this folder"
        : terms.oneRevision
          ? "one revision"
          : "every revision";
  return [roleName(terms.role), revisions, layersName(terms), shortened(terms.scope?.cell ?? "")]
    .filter(Boolean)
    .join(" · ");
}

export function isLoopback(address: string): boolean {
  return /^(127\.\d+\.\d+\.\d+|\[::1\]|(.*\.)?localhost)$/.test(new URL(address).hostname);
}

/** The address to give to others: the page's own, which is known to work, unless only the server's leaves the machine. */
export function addressToShare(pageAddress: string, serverAddress: string): string {
  return serverAddress && isLoopback(pageAddress) && !isLoopback(serverAddress) ? serverAddress : pageAddress;
}
