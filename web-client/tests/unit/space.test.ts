import { create } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { ViewSchema } from "../../src/generated/view_pb";
import { patchworkOf, type Vertex } from "../../src/picture/warp";
import { poseFrom, spaceViewOf } from "../../src/views/portable_pose";
import { cameraMatrices } from "../../src/stream/camera_matrices";
import { centreOf, cornersOf, pinned, toLayout, toScreen, visibleBox, type Point } from "../../src/view/camera";
import { CameraRig } from "../../src/view/camera_rig";
import { PLAIN_STAGING, type Xyz } from "../../src/view/eye";
import {
  anchored,
  anglesOf,
  cameraOf,
  dollied,
  framing,
  orbited,
  PERSPECTIVE,
  slid,
  type Stance,
} from "../../src/view/stance";
import { readLink, viewToText } from "../../src/views/view_text";

const SIZE = { width: 800, height: 600 };
const STANCE: Stance = {
  ...{ x: 3e6, y: -5e6, z: 2000, dbuPerPx: 20 },
  ...{ tiltDeg: 55, turnDeg: 25, perspective: PERSPECTIVE, staging: PLAIN_STAGING },
};
const PIVOT: Xyz = { x: STANCE.x + 3000, y: STANCE.y - 1500, z: 500 };
const OTHER: Xyz = { x: STANCE.x - 2000, y: STANCE.y + 4000, z: 3500 };

const seen = (stance: Stance, point: Xyz) => toScreen(cameraOf(stance, SIZE), point);

function expectNear(actual: Point, expected: Point, digits = 4): void {
  expect(actual.x).toBeCloseTo(expected.x, digits);
  expect(actual.y).toBeCloseTo(expected.y, digits);
}

const STANCES = [0, PERSPECTIVE].flatMap((perspective) =>
  [0, 55, 88, 130].map((tiltDeg) => ({ ...STANCE, perspective, tiltDeg })),
);

describe.each(STANCES)("tilted by $tiltDeg with perspective $perspective", (stance) => {
  test("the matrices that the server gets put a point where overlays draw it", () => {
    const { view, projection } = cameraMatrices(cameraOf(stance, SIZE), SIZE);
    const times = (matrix: number[], vector: number[]) =>
      [0, 1, 2, 3].map((row) =>
        vector.reduce((sum, entry, column) => sum + entry * (matrix[4 * column + row] ?? 0), 0),
      );
    const [x = 0, y = 0, , w = 0] = times(projection, times(view, [OTHER.x, OTHER.y, OTHER.z, 1]));
    expectNear({ x: (1 + x / w) * 400, y: (1 - y / w) * 300 }, seen(stance, OTHER));
  });

  test("a pixel leads back to the point of that height", () => {
    expectNear(toLayout(cameraOf(stance, SIZE, OTHER.z), seen(stance, OTHER)), OTHER, 2);
  });

  test("orbiting and flying closer leave the pivot where it is, and move the rest", () => {
    for (const moved of [orbited(stance, PIVOT, { tiltDeg: 12, turnDeg: -70 }), dollied(stance, PIVOT, 1.5)]) {
      expectNear(seen(moved, PIVOT), seen(stance, PIVOT));
      expect(Math.abs(seen(moved, OTHER).x - seen(stance, OTHER).x)).toBeGreaterThan(10);
    }
  });

  test("a pan keeps the pivot under the pointer", () => {
    const { x, y } = seen(stance, PIVOT);
    expectNear(seen(slid(stance, SIZE, PIVOT, { x: 40, y: -25 }), PIVOT), { x: x + 40, y: y - 25 });
  });

  test("moving the target along the line of sight changes no pixel", () => {
    const moved = anchored(stance, SIZE, PIVOT);
    expect(moved).not.toEqual(stance);
    expectNear(seen(moved, OTHER), seen(stance, OTHER));
  });

  test("a framed block touches the margin and stays inside it", () => {
    const box = { x0: 0, y0: 0, x1: 9000, y1: 4000 };
    const framed = framing(stance, box, { bottom: 0, top: 6000 }, SIZE, 0.9);
    const corners = cornersOf(box).flatMap((corner) => [0, 6000].map((z) => seen(framed, { ...corner, z })));
    const reach = corners.map(({ x, y }) => Math.max(Math.abs(x / 400 - 1), Math.abs(y / 300 - 1)));
    expect(Math.max(...reach)).toBeCloseTo(0.9, 6);
  });

  test("what is in view is bounded, even with the horizon on the screen", () => {
    const { x0, y0, x1, y1 } = visibleBox(cameraOf(stance, SIZE), SIZE);
    expect(x0 < stance.x && stance.x < x1 && y0 < stance.y && stance.y < y1).toBe(true);
    expect(Math.max(x1 - x0, y1 - y0)).toBeLessThan(6000 * stance.dbuPerPx);
  });
});

test.each([0, 1, 2, 3, 4, 5, 6, 7])("3D starts as the very picture of orientation %i", (orientation) => {
  const flat = pinned(STANCE, centreOf(SIZE), STANCE.dbuPerPx, orientation);
  expectNear(seen({ ...STANCE, ...anglesOf(orientation), perspective: 0 }, OTHER), toScreen(flat, OTHER));
});

describe("an earlier picture under a later camera", () => {
  const sourcePx = ({ u, v, w }: Vertex) => ({ x: (u / w) * SIZE.width, y: (v / w) * SIZE.height });
  const flat = pinned(STANCE, centreOf(SIZE), 15, 5);
  const later = cameraOf({ ...STANCE, tiltDeg: 40, turnDeg: 50, dbuPerPx: 24 }, SIZE);

  test.each([
    ["3D under 3D", cameraOf(STANCE, SIZE), later],
    ["2D under 3D", flat, later],
    ["3D under 2D", cameraOf(STANCE, SIZE), flat],
  ])("%s puts each point of the target's level in its place", (_, grid, camera) => {
    const vertices = patchworkOf({ ...SIZE, grid }, camera, SIZE)?.vertices ?? [];
    expect(vertices.length).toBeGreaterThan(3);
    for (const vertex of vertices) expectNear(sourcePx(vertex), toScreen(grid, toLayout(camera, vertex)));
  });

  test("nothing is drawn above the horizon", () => {
    const camera = cameraOf({ ...STANCE, tiltDeg: 85 }, SIZE);
    const wide = { ...SIZE, grid: pinned(STANCE, centreOf(SIZE), 1e5, 0) };
    const horizonPx = 300 - (500 / PERSPECTIVE) * Math.tan((5 * Math.PI) / 180);
    const tops = patchworkOf(wide, camera, SIZE)?.vertices.map(({ y }) => y) ?? [];
    expect(Math.min(...tops) - horizonPx).toBeGreaterThan(0);
    expect(Math.min(...tops) - horizonPx).toBeLessThan(2);
  });

  test("one whose eye differs only by the server's rounding lies on the canvas's own pixels", () => {
    const camera = cameraOf(STANCE, SIZE);
    const grid = { ...camera, eye: { ...camera.eye, x: camera.eye.x + 1e-7, turnDeg: STANCE.turnDeg - 360 + 1e-12 } };
    expect(patchworkOf({ ...SIZE, grid }, camera, SIZE)).toMatchObject({ aligned: true, fillsCanvas: true });
  });
});

test("the rig glides into 3D and back with the same spot in the middle, and ends where it began", () => {
  const rig = new CameraRig(() => undefined);
  rig.resize(SIZE);
  rig.open({ x0: 0, y0: -9e6, x1: 9e6, y1: 0 }, 1);
  rig.lookAt(STANCE, STANCE.dbuPerPx);
  const before = rig.camera;
  let nowMs = 0;
  for (const pose of [STANCE, undefined]) {
    rig.setPose(pose, 600);
    const tilts = new Set<number | undefined>();
    while (rig.moving) {
      rig.advance((nowMs += 16));
      expectNear(toScreen(rig.camera, STANCE), centreOf(SIZE), 1);
      tilts.add(rig.camera.eye?.tiltDeg);
    }
    expect(tilts.size).toBeGreaterThan(30);
    expect(rig.camera.eye?.tiltDeg).toBe(pose?.tiltDeg);
  }
  expect(rig.camera).toEqual(before);
});

describe("links", () => {
  test("bring back every setting", () => {
    const clip = { x0: -1, y0: 2, x1: 3.5, y1: 4 };
    const staging = { exaggeration: 4, explode: 0.5, lightDeg: -30, clip, cutBottom: 0.1, cutTop: 0.2 };
    const pose = { z: 2000, tiltDeg: 55, turnDeg: 25, perspective: 0, staging };
    const text = viewToText(create(ViewSchema, { space: spaceViewOf(pose, 0.001) }));
    expect(text).toBe("v=1&3d=55,25,2&ortho=1&stretch=4&explode=0.5&light=-30&cut=0.1,0.2&clip=-1,2,3.5,4");
    const space = readLink(text).view?.space;
    expect(space && poseFrom(space, 0.001)).toEqual(pose);
  });

  test("with wild numbers give a pose that the server takes, and unreadable ones are named", () => {
    const { view, problems } = readLink("3d=999,1e300,0&stretch=-3&explode=7&clip=5,5,5,9&light=north");
    expect(problems).toEqual(["“light=north” could not be read."]);
    expect(view?.space && poseFrom(view.space, 0.001)).toMatchObject({
      tiltDeg: 180,
      turnDeg: -80,
      staging: { exaggeration: 1 / 16, explode: 1, clip: undefined },
    });
  });
});
