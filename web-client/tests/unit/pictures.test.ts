import { create } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { FrameSchema, PieceSchema } from "../../src/generated/diecast_pb";
import { covers, facetsOf } from "../../src/picture/facets";
import { PictureStack } from "../../src/picture/picture_stack";
import { place, type Footprint } from "../../src/picture/placement";
import { patchworkOf } from "../../src/picture/warp";
import { toLayout, toScreen, type Camera, type Size } from "../../src/view/camera";
import { PLAIN_STAGING } from "../../src/view/eye";
import { cameraOf, PERSPECTIVE } from "../../src/view/stance";

const CAMERA = { dbuPerPx: 2, orientation: 0, left: 0, top: 0 };
const CANVAS = { width: 100, height: 50 };

describe("placement", () => {
  const frame = { grid: { ...CAMERA, left: -16, top: -16 }, width: 128, height: 80, seam: { x: 112, y: 64 } };

  test("unwraps a frame from its seam", () => {
    expect(place(frame, CAMERA, CANVAS)).toEqual({
      edgesPx: [0, 0, 100, 50],
      corners: [
        { x: 1, y: 1 },
        { x: 1 + 100 / 128, y: 1 },
        { x: 1, y: 1 + 50 / 80 },
      ],
      aligned: true,
      fillsCanvas: true,
    });
  });

  test("never shows the eight pixels beside the seam", () => {
    const placement = place(frame, { dbuPerPx: 8, orientation: 0, left: -10, top: -10 }, CANVAS);
    expect(placement).toMatchObject({ edgesPx: [8, 8, 36, 24], aligned: false, fillsCanvas: false });
  });

  test("turns a backdrop with the camera", () => {
    const backdrop = { grid: CAMERA, width: 40, height: 20 };
    const placement = place(backdrop, { ...CAMERA, orientation: 1, top: -40 }, CANVAS);
    expect(placement?.edgesPx).toEqual([0, 0, 20, 40]);
    expect(placement?.corners[0].x).toBe(1);
  });

  test("leaves out what is off the canvas", () => {
    expect(place(frame, { ...CAMERA, left: 104 }, CANVAS)).toBeUndefined();
  });
});

describe("a 2D canvas", () => {
  function facets(picture: Footprint, camera: Camera, size: Size) {
    const patchwork = patchworkOf(picture, camera, size);
    if (!patchwork) throw new Error("The picture is out of sight");
    return { patchwork, all: facetsOf(patchwork, picture) };
  }

  test("copies a picture of its own scale by whole pixels, turned or not", () => {
    const picture = { grid: { ...CAMERA, left: 7, top: 3 }, width: 30, height: 21 };
    expect(facets(picture, CAMERA, CANVAS).all).toMatchObject([
      { rect: { x: 7, y: 3, width: 30, height: 21 }, transform: { a: 1, d: 1, e: 7, f: 3 } },
    ]);
    expect(facets(picture, { ...CAMERA, orientation: 1, top: -40 }, CANVAS).all).toMatchObject([
      { rect: { x: 3, y: 3, width: 21, height: 30 }, transform: { b: -1, c: 1, e: 3, f: 33 } },
    ]);
  });

  test("draws perspective to within two pixels, and knows which squares a picture hides", () => {
    const size = { width: 1280, height: 720 };
    const picture = { grid: CAMERA, ...size };
    const pose = { tiltDeg: 55, turnDeg: 25, perspective: PERSPECTIVE, staging: PLAIN_STAGING };
    const camera = cameraOf({ ...pose, x: 1280, y: -720, z: 0, dbuPerPx: 2 }, size);
    const { patchwork, all } = facets(picture, camera, size);
    const hidden = all.filter(({ rect }) => covers(patchwork, rect));
    expect(hidden.length).toBeGreaterThan(50);
    expect(hidden.length).toBeLessThan(all.length);
    for (const { rect, transform } of hidden) {
      const { a, b, c, d, e, f } = transform;
      const { x, y } = toScreen(picture.grid, toLayout(camera, rect));
      expect(Math.min(x, y, size.width - x, size.height - y)).toBeGreaterThanOrEqual(0);
      expect(Math.hypot(a * x + c * y + e - rect.x, b * x + d * y + f - rect.y)).toBeLessThan(2);
    }
  });
});

describe("the stack", () => {
  function makeStack() {
    const alive = new Map<unknown, unknown>();
    const stack = new PictureStack(
      {
        createTexture: () => ({}),
        deleteTexture: (texture) => alive.delete(texture),
        upload: (texture, image) => alive.set(texture, image),
        allocate: () => undefined,
        patch: () => undefined,
      },
      () => undefined,
    );
    let id = 0;
    const image = (name: string) => name as unknown as ImageBitmap;
    const common = (generation: number, dbuPerPx: number) => ({ id: ++id, generation, grid: { dbuPerPx } });
    const side = { width: 128, height: 128 };
    return {
      stack,
      alive,
      frame: (name: string, { generation = 1, dbuPerPx = 2 } = {}) =>
        stack.setVideoFrame(create(FrameSchema, { ...common(generation, dbuPerPx), window: side }), image(name)),
      piece: (name: string, { generation = 1, dbuPerPx = 2, x = 0, keepX = -256, backdrop = false } = {}) => {
        const keep = { x: keepX, width: 512, height: 512 };
        const piece = create(PieceSchema, { ...common(generation, dbuPerPx), rect: { ...side, x }, keep, backdrop });
        stack.addPiece(piece, image(name));
      },
      shown: (dbuPerPx = 2) => stack.visible({ ...CAMERA, dbuPerPx }).map(({ texture }) => alive.get(texture)),
    };
  }

  test("keeps lossless pieces over the frames of a later pan", () => {
    const { frame, piece, shown } = makeStack();
    piece("backdrop", { backdrop: true });
    frame("first");
    piece("piece");
    frame("panned");
    expect(shown()).toEqual(["backdrop", "panned", "piece"]);
  });

  test("zooms the pieces until a newer frame comes", () => {
    const { frame, piece, shown } = makeStack();
    frame("first");
    piece("piece");
    expect(shown(1)).toEqual(["first", "piece"]);
    frame("zoomed", { dbuPerPx: 1 });
    expect(shown(1)).toEqual(["piece", "zoomed"]);
  });

  test("drops exactly the pieces that the server counts as dropped, and frees them", () => {
    const { piece, shown, alive } = makeStack();
    piece("left", { x: -128 });
    piece("part", { x: 100 });
    piece("right", { x: 128 });
    piece("whole", { x: 0, keepX: 0 });
    expect(shown()).toEqual(["right", "whole"]);
    piece("closer", { x: 256, dbuPerPx: 1 });
    expect([...alive.values()]).toEqual(["closer"]);
  });

  test("shows nothing of the old layers beside the new", () => {
    const { frame, piece, shown } = makeStack();
    piece("backdrop", { backdrop: true });
    piece("piece");
    frame("new", { generation: 2 });
    expect(shown()).toEqual(["new"]);
  });

  test("never shows a late picture of the last top cell", () => {
    const { stack, frame, shown } = makeStack();
    stack.hideBefore(2);
    frame("late");
    expect(shown()).toEqual([]);
  });
});
