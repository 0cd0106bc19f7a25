import { centreOf, clamp, inCssPx, pinned, type Point, type Size } from "../../view/camera";
import type { Viewport } from "../../picture/viewport";
import type { Painting, Pointing } from "../../workbench";
import { INKS, strokeWithHalo } from "../drawing";
import { canvasOf } from "../surface";
import { drawTag } from "../tags";

const RADIUS_PX = 62;
const ZOOM = 2;
/** From the finger to the lens's centre. */
const LIFT_PX = 112;
/** The tool's options lie along the top. */
const HEADROOM_PX = 112;

/** Above the finger, or beside it where there is no room above. */
function lensCentre(fingerPx: Point, size: Size): Point {
  const above = fingerPx.y - LIFT_PX - RADIUS_PX >= HEADROOM_PX;
  const aside = fingerPx.x > size.width / 2 ? -LIFT_PX : LIFT_PX;
  const within = (at: number, room: number) => clamp(at, RADIUS_PX + 4, room - RADIUS_PX - 4);
  const y = above ? fingerPx.y - LIFT_PX : Math.max(fingerPx.y - RADIUS_PX, HEADROOM_PX + RADIUS_PX);
  return { x: within(fingerPx.x + (above ? 0 : aside), size.width), y: within(y, size.height) };
}

/** Shows, enlarged, the picture under a finger and whatever `paintInside` draws on it, under a caption. */
export function drawMagnifier(
  painting: Painting,
  viewport: Viewport,
  finger: Pointing,
  caption: string,
  paintInside: (painting: Painting) => void,
): void {
  const { context, size, theme } = painting;
  const [density, { dbuPerPx, orientation }] = [viewport.density.value, viewport.camera.value];
  const sidePx = Math.round(2 * RADIUS_PX * density);
  const lensPx = { width: sidePx, height: sidePx };
  const camera = pinned(finger.dbu, centreOf(lensPx), dbuPerPx / ZOOM, orientation);
  const picture = viewport.read(camera, lensPx);
  if (!picture) return;

  const centre = lensCentre(finger.cssPx, size);
  const rim = new Path2D();
  rim.arc(RADIUS_PX, RADIUS_PX, RADIUS_PX, 0, 2 * Math.PI);
  context.save();
  context.translate(Math.round(centre.x) - RADIUS_PX, Math.round(centre.y) - RADIUS_PX);
  context.save();
  context.clip(rim);
  context.drawImage(canvasOf(picture), 0, 0, 2 * RADIUS_PX, 2 * RADIUS_PX);
  paintInside({ ...painting, camera: inCssPx(camera, density), size: { width: 2 * RADIUS_PX, height: 2 * RADIUS_PX } });
  context.restore();
  strokeWithHalo(painting, rim, INKS[theme].text, 2.5);
  context.restore();
  if (caption) drawTag(painting, caption, { x: centre.x, y: centre.y - RADIUS_PX }, { color: INKS[theme].ruler });
}
