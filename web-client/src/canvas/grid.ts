import { remembered } from "../storage";
import { roundLength } from "../format";
import { toScreen, visibleBox } from "../view/camera";
import type { Overlay } from "../workbench";
import { INKS } from "./drawing";

export const showsGrid = remembered("grid.1", false);

const WIDEST_PITCH_PX = 80;

/** A round length, and never less than the database unit. */
export function gridPitch(dbuPerCssPx: number, dbuUm: number): { dbu: number; label: string } {
  const { um, label } = roundLength(WIDEST_PITCH_PX * dbuPerCssPx * dbuUm);
  return um >= dbuUm ? { dbu: um / dbuUm, label } : { dbu: 1, label: `${Number((dbuUm * 1000).toPrecision(6))} nm` };
}

/** Every fifth line is stronger, and the axes are strongest. */
export const gridOverlay: Overlay = {
  order: 0,
  paint: ({ context, camera, size, dbuUm, theme }) => {
    if (!showsGrid.value) return;
    const pitch = gridPitch(camera.dbuPerPx, dbuUm).dbu;
    const { x0, y0, x1, y1 } = visibleBox(camera, size);
    const density = context.getTransform().a;
    const onPixel = (cssPx: number) => Math.floor(cssPx * density) / density;
    const hairPx = Math.max(Math.floor(density), 1) / density;
    context.fillStyle = INKS[theme].text;
    for (const [alongX, low, high] of [[true, x0, x1] as const, [false, y0, y1] as const]) {
      const upright = alongX === (camera.orientation % 2 === 0);
      for (let line = Math.ceil(low / pitch); line * pitch <= high; line++) {
        const { x, y } = toScreen(camera, { x: line * pitch, y: line * pitch });
        context.globalAlpha = line === 0 ? 0.7 : line % 5 === 0 ? 0.34 : 0.16;
        if (upright) context.fillRect(onPixel(x), 0, hairPx, size.height);
        else context.fillRect(0, onPixel(y), size.width, hairPx);
      }
    }
  },
};
