import type { Box, Point } from "./camera";

/** A value that is whole but for the division's rounding comes back whole. */
function toDbu(um: number, dbuUm: number): number {
  const dbu = um / dbuUm;
  const whole = Math.round(dbu);
  return Math.abs(dbu - whole) <= 1e-13 * Math.abs(dbu) ? whole : dbu;
}

export const pointToDbu = ({ x, y }: Point, dbuUm: number): Point => ({ x: toDbu(x, dbuUm), y: toDbu(y, dbuUm) });

export const pointToUm = ({ x, y }: Point, dbuUm: number): Point => ({ x: x * dbuUm, y: y * dbuUm });

export function boxToDbu({ x0, y0, x1, y1 }: Box, dbuUm: number): Box {
  return { x0: toDbu(x0, dbuUm), y0: toDbu(y0, dbuUm), x1: toDbu(x1, dbuUm), y1: toDbu(y1, dbuUm) };
}

export function boxToUm({ x0, y0, x1, y1 }: Box, dbuUm: number): Box {
  return { x0: x0 * dbuUm, y0: y0 * dbuUm, x1: x1 * dbuUm, y1: y1 * dbuUm };
}

/** To the picometre, so that sums read as people wrote them. */
export const tidy = (um: number): number => Math.round(um * 1e6) / 1e6 + 0;

/** Micrometres, unless "nm" follows. Throws if it is no length. */
export function readLength(text: string): number {
  // "1,250" could be either, so a comma is a decimal mark only where it cannot be one of thousands.
  const plain = text
    .trim()
    .replace("\u2212", "-")
    .replace(/^(-?0),|,(?!\d{3}\b)/, "$1.");
  const [, number, unit] = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) *(nm|[uµμ]m)?$/i.exec(plain) ?? [];
  if (number === undefined) throw new Error("Give a length such as 0.36 or 360 nm.");
  return tidy(Number(number) / (unit?.toLowerCase() === "nm" ? 1000 : 1));
}
