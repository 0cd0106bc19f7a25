const UNITS = [
  { name: "m", um: 1e6 },
  { name: "mm", um: 1e3 },
  { name: "µm", um: 1 },
  { name: "nm", um: 1e-3 },
] as const;
const SMALLEST_UNIT = { name: "pm", um: 1e-6 };
const MAX_DECIMALS = 9;
const MAX_NAME_LENGTH = 200;
const CONTROL_PICTURES = 0x2400;

/** The longest length of 1, 2 or 5 times a power of ten that is at most `limitUm`. */
export function roundLength(limitUm: number): { um: number; label: string } {
  const decade = 10 ** Math.floor(Math.log10(limitUm));
  const um = decade * ([5, 2].find((digit) => digit * decade <= limitUm) ?? 1);
  const unit = UNITS.find((candidate) => um > 0.9 * candidate.um) ?? SMALLEST_UNIT;
  return { um, label: `${Number((um / unit.um).toPrecision(1))} ${unit.name}` };
}

/** In micrometres, on the file's grid, with as many decimals as that grid needs. */
export function formatCoordinate(valueDbu: number, dbuUm: number): string {
  let decimals = 0;
  while (decimals < MAX_DECIMALS && Math.abs(Number(dbuUm.toFixed(decimals)) - dbuUm) > dbuUm * 1e-6) decimals++;
  return (Math.round(valueDbu) * dbuUm).toFixed(decimals);
}

let compactFormat: Intl.NumberFormat | undefined;

/** Such as "12K". */
export const compact = (count: number): string =>
  (compactFormat ??= new Intl.NumberFormat("en", { notation: "compact" })).format(count);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const fullTime = (unixS: number): string =>
  new Date(unixS * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** Such as "1.25 MB". */
export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), units.length - 1);
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** A name from a file as one line of bounded length, in which control and direction characters show as symbols. */
export function shortened(name: string): string {
  const start = name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name;
  return start.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : "\ufffd";
  });
}

/** A layout's name without its endings, for naming what is exported from it. */
export const stemOf = (fileName: string): string => fileName.replace(/(\.(gds2?|gdsii|oas|oasis))?(\.gz)?$/i, "");

/** Of anything that was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
