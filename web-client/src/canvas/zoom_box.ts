import { middleOf, screenRect, type Box } from "../view/camera";
import type { CameraRig } from "../view/camera_rig";
import type { Drag, Pointing } from "../workbench";
import { dragBox } from "./box_drag";
import { grown, sideOf } from "../view/geometry";

/** As in KLayout: the box fills the view, or if it was dragged up and to the left, the view shrinks into the box. */
export function dragZoom(rig: CameraRig, from: Pointing): Drag {
  return dragBox(from, (boxDbu, to) => {
    if (to.cssPx.x >= from.cssPx.x || to.cssPx.y >= from.cssPx.y) {
      rig.showBox(boxDbu);
      return;
    }
    const { x, y, width, height } = screenRect(rig.camera, boxDbu);
    const factor = Math.max(width / rig.size.width, height / rig.size.height);
    rig.stepZoom(factor, { x: x + width / 2, y: y + height / 2 });
  });
}

/** Flies to something small, with its surroundings. A point is only brought to the centre. */
export function showWithRoom(rig: CameraRig, boxDbu: Box): void {
  const room = sideOf(boxDbu) / 2;
  if (room) rig.showBox(grown(boxDbu, room));
  else rig.centreOn(middleOf(boxDbu));
}
