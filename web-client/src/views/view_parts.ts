import { create } from "@bufbuild/protobuf";
import { dbuUmOf } from "../on_show";
import { BoxUmSchema, type View } from "../generated/view_pb";
import { poseFrom, spaceViewOf } from "./portable_pose";
import { messageOf } from "../format";
import { overlaps, spanning, type Box } from "../view/camera";
import { boxToDbu, boxToUm } from "../view/units";
import type { Viewer } from "../viewer";
import type { ViewPart } from "../workbench";
import { notFound } from "../model/subject";

export function subjectPart(viewer: Viewer): ViewPart {
  return {
    capture(view) {
      const { topCell, hiddenCells, hiddenGlobs, maxDepth } = viewer.subject.value;
      Object.assign(view, { topCell, hiddenCells: [...hiddenCells], hiddenGlobs: [...hiddenGlobs], maxDepth });
    },
    async restore({ topCell, hiddenCells, hiddenGlobs, maxDepth }, how) {
      const wanted = { topCell, hiddenCells, hiddenGlobs, maxDepth };
      try {
        await viewer.choose(wanted, { keepCamera: how?.camera === false });
        return notFound(wanted, viewer.subject.peek());
      } catch (error) {
        return [`The cells could not be set. ${messageOf(error)}`];
      }
    },
  };
}

export function cameraPart(viewer: Viewer): ViewPart {
  const { rig } = viewer.viewport;
  return {
    capture(view) {
      const dbuUm = dbuUmOf(viewer);
      void viewer.resting.value;
      view.orientation = rig.destination.orientation;
      const pose = rig.destinationPose;
      view.space = pose && spaceViewOf(pose, dbuUm);
      if (pose || !rig.isFit) view.box = create(BoxUmSchema, boxToUm(rig.boxDbu, dbuUm));
    },
    restore: (view, how) => (how?.camera === false ? [] : restoreCamera(viewer, view, how?.glideMs)),
  };
}

const rectOf = ({ x0, y0, x1, y1 }: Box) => spanning({ x: x0, y: y0 }, { x: x1, y: y1 });

export function restoreCamera(viewer: Viewer, { topCell, box, orientation, space }: View, glideMs = 0): string[] {
  const layout = viewer.layout.peek();
  if (!layout?.top) return [];
  const { top, info } = layout;
  // A place in a cell that is gone means nothing in another.
  const boxDbu = box && (!topCell || topCell === top.name) ? boxToDbu(box, info.dbuUm) : undefined;
  const rect = boxDbu && rectOf(boxDbu);
  const pose = space && poseFrom(space, info.dbuUm);
  // In 3D the cell may well be in view from beside it.
  const meets = rect && (pose !== undefined || !top.boundsDbu || overlaps(rect, rectOf(top.boundsDbu)));
  const isSeen = meets && Number.isFinite(rect.width + rect.height);
  viewer.viewport.rig.restore(isSeen ? boxDbu : undefined, orientation, glideMs, pose);
  return boxDbu && !isSeen ? ["The place is outside the cell, so all of it is shown."] : [];
}
