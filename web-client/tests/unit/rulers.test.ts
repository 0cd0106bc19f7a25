import { create } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { pairs } from "../../src/view/geometry";
import { allowedDirection, carriedAim, freeAim, snappedAim } from "../../src/canvas/rulers/aim";
import { makeRuler, pointsOf, readingsOf, rulerText } from "../../src/canvas/rulers/ruler";
import { decodeRulers, encodeNewest, encodeRulers, MAX_RULERS, RulerStore } from "../../src/canvas/rulers/ruler_store";
import { pairToMeasure } from "../../src/canvas/rulers/shape_pair";
import { PickedShapeSchema, SnapAnswer_Kind, SnapAnswerSchema } from "../../src/generated/query_pb";
import { Ruler_Kind } from "../../src/generated/ruler_pb";

const NM = 0.001;
const ruler = (kind: Ruler_Kind, ...xyDbu: number[]) => makeRuler(kind, pairs(xyDbu), NM);
const line = (length: number) => ruler(Ruler_Kind.LINE, 0, 0, length, 0);
const read = (kind: Ruler_Kind, ...xyDbu: number[]) =>
  Object.fromEntries(readingsOf(ruler(kind, ...xyDbu), NM).map(({ name, value }) => [name, value]));

describe("readings", () => {
  test("are exact to the unit far from the origin", () => {
    expect(read(Ruler_Kind.LINE, 2_000_000_001, -7, 2_000_000_301, -407)).toEqual({
      Length: "0.500",
      dx: "0.300",
      dy: "-0.400",
      Angle: "-53.13",
    });
  });

  test.each([0.001, 0.0025, 0.00025, 0.005])("come from whole points on a grid of %f um", (dbuUm) => {
    const points = Array.from({ length: 60 }, (_, n) => ({ x: 7 ** (n % 12) + n, y: -(3 ** (n % 20)) }));
    expect(pointsOf(makeRuler(Ruler_Kind.LINE, points, dbuUm), dbuUm)).toEqual(points);
  });

  test("add up several segments", () => {
    const points = [0, 0, 300, 400, 300, 1400];
    expect(read(Ruler_Kind.LINE, ...points)).toMatchObject({ Length: "1.500", "Segment 2": "1.000", dy: "1.400" });
    expect(rulerText(ruler(Ruler_Kind.LINE, ...points), NM)).toBe("Σ 1.500 µm");
  });

  test("find the circle through three points, unless they are in line", () => {
    expect(read(Ruler_Kind.RADIUS, 1e9 + 5000, 20, 1e9 + 3000, 4020, 1e9 - 4000, -2980)).toEqual({
      Radius: "5.000",
      Diameter: "10.000",
      "Centre x": "1000000.000",
      "Centre y": "0.020",
    });
    expect(read(Ruler_Kind.RADIUS, 0, 0, 1, 2, 3, 6)).toEqual({ Radius: "straight" });
  });

  test("give the inner angle, whichever arm comes first", () => {
    expect(rulerText(ruler(Ruler_Kind.ANGLE, 10, 0, 0, 0, -7, 7), NM)).toBe("135°");
    expect(rulerText(ruler(Ruler_Kind.ANGLE, -7, 7, 0, 0, 10, 0), NM)).toBe("135°");
  });
});

describe("aiming", () => {
  const anchorDbu = { x: 100, y: 100 };
  const onEdge = (y: number) =>
    create(SnapAnswerSchema, {
      kind: SnapAnswer_Kind.EDGE,
      atDbu: { x: 240, y },
      edgeFromDbu: { x: 240, y: -1000 },
      edgeToDbu: { x: 240, y: 1000 },
    });
  const near = (x: number, y: number) => ({ atDbu: { x, y }, reachDbu: 10, anchorDbu });

  test("keeps a constrained point on the grid and on its line", () => {
    const atDbu = { x: 10.4, y: 170.3 };
    const under = (constraint: 0 | 45 | 90) =>
      freeAim({ atDbu, reachDbu: 1, anchorDbu, direction: allowedDirection(anchorDbu, atDbu, constraint) }).dbu;
    expect([under(0), under(45), under(90)]).toEqual(pairs([10, 170, 20, 180, 10, 100]));
  });

  test("meets an edge squarely when it nearly does", () => {
    expect(snappedAim(near(237, 108), onEdge(108))).toMatchObject({ snap: "square", dbu: { x: 240, y: 100 } });
    expect(snappedAim(near(237, 120), onEdge(120))).toMatchObject({ snap: "edge", dbu: { x: 240, y: 120 } });
  });

  test("slides along the last edge until the next answer, and lets go out of reach", () => {
    expect(carriedAim(near(245, 300), onEdge(120))).toMatchObject({ snap: "edge", dbu: { x: 240, y: 300 } });
    expect(carriedAim(near(260, 300), onEdge(120))).toEqual({ snap: "none", dbu: { x: 260, y: 300 } });
  });
});

test("two taps mean two shapes of one layer, and not the outline around both", () => {
  const shape = (id: number, layer: number) => create(PickedShapeSchema, { id: Uint8Array.of(id), layer: { layer } });
  const [outline, bus, ring, via] = [shape(1, 68), shape(2, 1), shape(3, 1), shape(4, 7)];
  expect(pairToMeasure({ shapes: [outline, bus], index: 0 }, [outline, via, ring])).toEqual([bus, ring]);
  expect(pairToMeasure({ shapes: [bus, ring], index: 0 }, [ring, bus])).toEqual([bus, ring]);
  expect(pairToMeasure({ shapes: [via, bus], index: 0 }, [ring])).toEqual([via, ring]);
  expect(pairToMeasure({ shapes: [bus, outline], index: 1 }, [ring, outline])).toEqual([outline, ring]);
  expect(pairToMeasure({ shapes: [bus], index: 0 }, [bus])).toBeUndefined();
});

describe("the store", () => {
  function openStore(kept = new Map<string, string>()): RulerStore {
    const store = new RulerStore({ get: (key) => kept.get(key), set: (key, value) => kept.set(key, value).has(key) });
    store.open("id", "top");
    return store;
  }

  test("undoes and redoes adding, moving, deleting and clearing", () => {
    const store = openStore();
    const [a, b, c] = [line(1), line(2), line(3)];
    store.put(a);
    store.put(b);
    store.put(c, a);
    store.remove(b);
    store.clear();
    for (const rulers of [[c], [c, b], [a, b], [a], [], []]) {
      store.undo();
      expect(store.rulers.value).toEqual(rulers);
    }
    store.redo();
    store.put(c);
    store.redo();
    expect(store.rulers.value).toEqual([a, c]);
  });

  test("keeps each top cell's rulers for the next page", () => {
    const kept = new Map<string, string>();
    const store = openStore(kept);
    store.put(line(5));
    store.open("id", "other");
    store.undo();
    expect(store.rulers.value).toEqual([]);
    expect(openStore(kept).rulers.value).toEqual([line(5)]);
  });

  test("reads what the first release stored", () => {
    const kept = new Map([["rulers.1.id.top", "CiQIAhIgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAPA/AAAAAAAAAAA="]]);
    expect(openStore(kept).rulers.value).toEqual([ruler(Ruler_Kind.GAP, 0, 0, 1000, 0)]);
  });

  test("refuses one ruler too many, and shows followers the newest", () => {
    const store = openStore();
    store.rulers.value = Array.from({ length: MAX_RULERS }, (_, n) => line(n));
    expect(() => store.put(line(1))).toThrow("500 rulers");
    const sent = encodeNewest(store.rulers.value, 110);
    expect(decodeRulers(sent)).toEqual([line(497), line(498), line(499)]);
  });

  test("leaves out damaged rulers", () => {
    const odd = [ruler(Ruler_Kind.LINE, 0, 0), ruler(Ruler_Kind.ANGLE, 0, 0, 1, 1), line(NaN), line(1e300)];
    expect(decodeRulers(encodeRulers([...odd, line(4)]))).toEqual([line(4)]);
    expect([decodeRulers("%%%"), decodeRulers(Uint8Array.of(10, 99, 1))]).toEqual([[], []]);
  });
});
