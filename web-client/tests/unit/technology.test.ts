import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { TechnologySchema, type Technology } from "../../src/generated/technology_pb";
import { ViewSchema } from "../../src/generated/view_pb";
import { isUsed, moved, renamed, thickened, topOf, withConnection } from "../../src/technology/edits";
import { readLength } from "../../src/view/units";
import { readLink, viewToText } from "../../src/views/view_text";

const TECHNOLOGY = create(TechnologySchema, {
  slabs: [
    { name: "poly", layers: "1/0", bottomUm: 0, thicknessUm: 0.2 },
    { name: "short", layers: "2/0*1/0", bottomUm: 0.2, thicknessUm: 0.4 },
    { name: "long", layers: "2/0-1/0", bottomUm: 0, thicknessUm: 0.6 },
    { name: "metal", layers: "3/0", bottomUm: 0.6, thicknessUm: 0.1 },
  ],
  substrate: { thicknessUm: 5 },
  symbols: [
    { name: "m", layers: "3/0" },
    { name: "m2", layers: "5/0-m" },
  ],
  connections: [{ lower: "1/0", via: "2/0", upper: "m" }],
});

const spans = ({ slabs }: Technology) => slabs.map((slab) => `${slab.bottomUm}..${topOf(slab)}`);

test("a thicker film lifts what lies on it and lengthens what reaches past it", () => {
  expect(spans(thickened(TECHNOLOGY, 0, 0.3))).toEqual(["0..0.3", "0.3..0.7", "0..0.7", "0.7..0.8"]);
});

test("a slab changes places with its neighbour, and the top one goes no higher", () => {
  expect(spans(moved(TECHNOLOGY, 0, "up"))).toEqual(["0.4..0.6", "0..0.4", "0..0.6", "0.6..0.7"]);
  expect(moved(TECHNOLOGY, 3, "up")).toBe(TECHNOLOGY);
});

test("a new connection goes on from the last", () => {
  const added = (layers: string[]) => withConnection(TECHNOLOGY, layers).connections.at(-1);
  expect(added(["1/0", "2/0", "3/0", "4/0", "5/0"])).toMatchObject({ lower: "m", via: "4/0", upper: "5/0" });
  expect(added(["3/0", "4/0"])).toMatchObject({ lower: "m", via: "", upper: "4/0" });
});

test("a name changes wherever it is used, and only there", () => {
  const { symbols, connections } = renamed(TECHNOLOGY, "m", "metal1");
  expect(symbols.map(({ name, layers }) => `${name}=${layers}`)).toEqual(["metal1=3/0", "m2=5/0-metal1"]);
  expect(connections[0]?.upper).toBe("metal1");
  expect([isUsed(TECHNOLOGY, "m"), isUsed(TECHNOLOGY, "m2")]).toEqual([true, false]);
  expect(() => renamed(TECHNOLOGY, "m", "M2")).toThrow("taken");
  expect(() => renamed(TECHNOLOGY, "m", "a-b")).toThrow("letter");
});

test("lengths are read as people type them, but never guessed", () => {
  expect(["0.36", " 360 NM", "0,360", "1,5µm", "\u2212.5", "1e-3"].map(readLength)).toEqual([
    0.36, 0.36, 0.36, 1.5, -0.5, 0.001,
  ]);
  for (const text of ["", "1,250", "3 mm", "thick"]) expect(() => readLength(text)).toThrow("such as");
});

test("a link carries a technology, and says so if it was cut short", () => {
  const text = viewToText(create(ViewSchema, { technology: TECHNOLOGY }));
  expect(readLink(text).view?.technology).toEqual(TECHNOLOGY);
  const cut = readLink(text.slice(0, 40));
  expect([cut.view?.technology, cut.problems.length]).toEqual([undefined, 1]);
});
