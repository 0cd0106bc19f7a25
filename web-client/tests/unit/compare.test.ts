import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { readLayers, readOffset, readTolerance } from "../../src/compare/typed_settings";
import { Comparison_Mode, ViewSchema } from "../../src/generated/view_pb";
import { readLink, viewToText } from "../../src/views/view_text";

test("a link gives back its comparison", () => {
  const view = create(ViewSchema, {
    topCell: "soc",
    comparison: {
      other: "0123456789abcdef0123456789abcdef",
      topA: "a&b=c (old).",
      topB: "soc",
      offset: { x: -1.5, y: 0 },
      layers: [{ layer: 68, datatype: 20 }],
      toleranceUm: 0.005,
      within: { x0: 1, y0: 2, x1: 3, y1: 4 },
      mode: Comparison_Mode.BLINK,
    },
  });
  expect(readLink(viewToText(view))).toEqual({ view, others: new Map(), problems: [] });
});

test("a link may be typed, and says which of its parts it cannot read", () => {
  const { view, problems } = readLink("Compare=Previous&compare-mode=SWIPE.&compare-within=a&compare-offset=1");
  expect(view?.comparison).toMatchObject({ other: "previous", mode: Comparison_Mode.SWIPE, withinA: true });
  expect(problems).toEqual(["“compare-offset=1” could not be read."]);
});

test("settings are read as people type them", () => {
  expect(["", " 0.005", "5 NM", "0,005 µm", "5e-3um"].map(readTolerance)).toEqual([0, 0.005, 0.005, 0.005, 0.005]);
  for (const text of ["-1", "1,000 nm"]) expect(() => readTolerance(text)).toThrow("a length");
  expect(readOffset("(120; −45.5)", 0.001)).toEqual({ x: 120, y: -45.5 });
  expect(() => readOffset("0,0,1,1", 0.001)).toThrow("one point");
  const known = [{ label: "Metal 1", paint: { layer: 68, datatype: 20 } }];
  expect(readLayers("metal 1; 7 / 0  8/1,", known)).toEqual([
    { layer: 68, datatype: 20 },
    { layer: 7, datatype: 0 },
    { layer: 8, datatype: 1 },
  ]);
  expect(() => readLayers("68", known)).toThrow("“68” is neither");
});
