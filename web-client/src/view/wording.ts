import type { Eye } from "./eye";

export const timesText = (factor: number): string => `×${Number(factor.toPrecision(factor < 10 ? 2 : 3))}`;

/** What a scale bar must add to be true in 3D. */
export function scaleRemarks({ nearness, staging }: Eye): string[] {
  const stretched = staging && Math.abs(staging.exaggeration - 1) > 0.01;
  return [...(nearness ? ["at the centre"] : []), ...(stretched ? [`heights ${timesText(staging.exaggeration)}`] : [])];
}
