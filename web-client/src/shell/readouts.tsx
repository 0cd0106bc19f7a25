import { Focus, MousePointer2 } from "lucide-preact";
import { probeOf } from "../canvas/probe";
import { scaleRemarks } from "../view/wording";
import { centreOf, toLayout, turnsOf } from "../view/camera";
import type { Viewport } from "../picture/viewport";
import type { Viewer } from "../viewer";
import { formatCoordinate, roundLength } from "../format";

interface Props {
  readonly viewport: Viewport;
  readonly dbuUm: number;
}

const LONGEST_BAR_CSS_PX = 120;

export function ScaleBar({ viewport, dbuUm }: Props) {
  const { dbuPerPx, orientation, eye } = viewport.camera.value;
  const turns = turnsOf(orientation);
  const umPerCssPx = dbuPerPx * viewport.density.value * dbuUm;
  const { um, label } = roundLength(umPerCssPx * LONGEST_BAR_CSS_PX);
  return (
    <div class="scale-bar floating">
      <span class="bar" style={{ width: `${um / umPerCssPx}px` }} />
      <span class="length">{label}</span>
      {turns !== 0 && <span class="turned">turned {turns * 90}°</span>}
      {eye &&
        scaleRemarks(eye).map((remark) => (
          <span key={remark} class="turned">
            {remark}
          </span>
        ))}
    </div>
  );
}

/** Of the pointer, or of the view's centre while there is none. */
export function Coordinates({ viewer, dbuUm }: { viewer: Viewer; dbuUm: number }) {
  const { viewport } = viewer;
  const cursorPx = viewport.cursorPx.value;
  const camera = viewport.camera.value;
  const centre = camera.eye ?? toLayout(camera, centreOf(viewport.rig.size));
  const { x, y } = cursorPx ? probeOf(viewer).best(cursorPx) : centre;
  return (
    <div class="coordinates floating" role="group" aria-label={cursorPx ? "Pointer position" : "Centre of the view"}>
      {cursorPx ? <MousePointer2 /> : <Focus />}
      <span class="axis">x</span>
      <span class="number">{formatCoordinate(x, dbuUm)}</span>
      <span class="axis">y</span>
      <span class="number">{formatCoordinate(y, dbuUm)}</span>
      <span class="axis">µm</span>
    </div>
  );
}
