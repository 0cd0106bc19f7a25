import { signal } from "@preact/signals";

// The colours here are 0xRRGGBB. They follow renderer/style/color.cpp, so that a swatch matches the picture.

export type Theme = "dark" | "light";

/** What the layout is drawn on. */
export const pictureTheme = signal<Theme>("dark");

export const BACKGROUNDS: Record<Theme, number> = { dark: 0x0b0e14, light: 0xffffff };
const MAX_LUMA_ON_WHITE = 165;
const ALL_WHITE_GOES_AFTER = 60;

const channelsOf = (color: number) => [(color >> 16) & 255, (color >> 8) & 255, color & 255] as const;
export const hexOf = (color: number): string => `#${(color & 0xffffff).toString(16).padStart(6, "0")}`;

export function mix(from: number, to: number, share: number): number {
  const ends = channelsOf(to);
  return channelsOf(from).reduce<number>(
    (color, start, channel) => (color << 8) | Math.round(start + ((ends[channel] ?? 0) - start) * share),
    0,
  );
}

function lumaOf(color: number): number {
  const [red, green, blue] = channelsOf(color);
  return (54 * red + 183 * green + 19 * blue) >> 8;
}

/** Lightens a colour that would be lost on the dark background, or darkens one that would be on the light one. */
export function legible(color: number, theme: Theme): number {
  const channels = channelsOf(color);
  if (theme === "dark") return Math.max(...channels) < 0x40 ? mix(color, 0xffffff, 0.75) : color;
  const paleness = Math.min(lumaOf(color) - MAX_LUMA_ON_WHITE, ALL_WHITE_GOES_AFTER);
  if (paleness <= 0) return color;
  const deeper = color - 0x010101 * Math.floor((Math.min(...channels) * paleness) / ALL_WHITE_GOES_AFTER);
  return mix(0, deeper, MAX_LUMA_ON_WHITE / Math.max(lumaOf(deeper), MAX_LUMA_ON_WHITE));
}

/** `tone` is a `Paint.outlineTone`. */
export function toned(color: number, tone: number, theme: Theme): number {
  return tone < 1 ? mix(BACKGROUNDS[theme], color, tone) : mix(color, theme === "light" ? 0 : 0xffffff, tone - 1);
}
