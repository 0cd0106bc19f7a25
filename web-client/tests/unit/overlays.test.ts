import { signal } from "@preact/signals";
import { describe, expect, test, vi } from "vitest";
import { clipPolygon, clipSegment } from "../../src/view/clipping";
import { cross, pairs } from "../../src/view/geometry";
import { gridPitch } from "../../src/canvas/grid";
import { formatArea } from "../../src/canvas/inspect/shape_facts";
import { Occupancy } from "../../src/canvas/occupancy";
import { regionFor } from "../../src/canvas/labels/region";
import { paced } from "../../src/canvas/paced";
import { overlaps, panned, type Point, type Rect } from "../../src/view/camera";

describe("clipping", () => {
  const BOX = { x0: 0, y0: 0, x1: 100, y1: 100 };
  const area = (ring: readonly Point[]) =>
    ring.reduce((sum, point, at) => sum + cross(ring.at(at - 1) ?? point, point), 0) / 2;

  test("keeps the slanted edge of a huge polygon in its place", () => {
    expect(area(clipPolygon(pairs([-1e11, -1e11, 1e11, -1e11, 1e11, 1e11]), BOX))).toBeCloseTo(5000, 1);
  });

  test("keeps both arms of a concave polygon, and nothing of a distant one", () => {
    const u = pairs([10, -50, 90, -50, 90, 50, 70, 50, 70, -20, 30, -20, 30, 50, 10, 50]);
    expect(area(clipPolygon(u, BOX))).toBe(2000);
    expect(clipPolygon(pairs([200, 0, 300, 0, 300, 50]), BOX)).toEqual([]);
  });

  test("cuts a line at both ends, and drops one that passes a corner", () => {
    expect(clipSegment({ x: -1e12, y: 40 }, { x: 1e12, y: 40 }, BOX)).toEqual(pairs([0, 40, 100, 40]));
    expect(clipSegment({ x: -30, y: 10 }, { x: 10, y: -30 }, BOX)).toBeUndefined();
  });
});

describe("labels", () => {
  test("get a place exactly if no earlier one is in the way", () => {
    let seed = 1;
    const below = (limit: number) => (seed = (seed * 48271) % 0x7fffffff) % limit;
    const [occupancy, placed] = [new Occupancy(), [] as Rect[]];
    for (let n = 0; n < 1000; n++) {
      const rect = { x: below(1200) - 600, y: below(800) - 400, width: 1 + below(200), height: 16 };
      const free = !placed.some((other) => overlaps(other, rect));
      expect(occupancy.claim(rect)).toBe(free);
      if (free) placed.push(rect);
    }
  });

  test("are asked for again only when the view nears their edge, and at the same scale", () => {
    const [camera, size] = [
      { dbuPerPx: 3, orientation: 5, left: 0, top: 0 },
      { width: 800, height: 600 },
    ];
    const first = regionFor(camera, size);
    expect(first.dbuPerPx).toBeGreaterThanOrEqual(3);
    expect(regionFor(panned(camera, { x: 100, y: -100 }), size, first)).toBe(first);
    const next = regionFor(panned(camera, { x: 200, y: 0 }), size, first);
    expect([next === first, next.dbuPerPx]).toEqual([false, first.dbuPerPx]);
    expect(regionFor({ ...camera, dbuPerPx: 2 }, size, first).dbuPerPx).toBe(2);
  });
});

test("a paced question finishes one asking, and then asks only the newest", async () => {
  const wanted = signal({ n: 1 });
  const asked: { n: number; answer: () => void }[] = [];
  const latest = paced(
    { epoch: signal(1) },
    wanted,
    ({ n }) => new Promise<void>((answer) => asked.push({ n, answer })),
  );
  wanted.value = { n: 2 };
  wanted.value = { n: 3 };
  asked[0]?.answer();
  await vi.waitFor(() => expect(latest.answer.value?.question.n).toBe(1));
  expect(asked.map(({ n }) => n)).toEqual([1, 3]);
});

test("the grid is round, and never finer than the file's", () => {
  expect(gridPitch(30, 0.001)).toEqual({ dbu: 2000, label: "2 µm" });
  expect(gridPitch(0.01, 0.0025)).toEqual({ dbu: 1, label: "2.5 nm" });
});

test("areas have no rounding noise and no exponent", () => {
  expect([formatArea(28_900, 0.001), formatArea(0.5, 0.001), formatArea(1e14, 0.001)]).toEqual([
    "0.0289",
    "0.0000005",
    "100000000",
  ]);
});
