import { create, toBinary } from "@bufbuild/protobuf";
import { afterEach, describe, expect, test, vi } from "vitest";
import { PaintSchema, RowSchema, ShowSchema, StippleSchema, type Row } from "../../src/generated/show_pb";
import { MirroredLayersSchema, StylingSchema } from "../../src/generated/style_pb";
import { ViewSchema } from "../../src/generated/view_pb";
import { LayerTree } from "../../src/model/layer_tree";
import { hideEmpty } from "../../src/model/listing";
import { borrowedStyling } from "../../src/model/looks";
import { editedPaint, NO_STIPPLE } from "../../src/model/paint_edits";
import { mirroredLooks, visibleLayersPart } from "../../src/layers/portable";
import { swatchPaths } from "../../src/layers/swatch";

const row = (name: string, depth: number, layer?: number, more: Partial<Omit<Row, "$typeName">> = {}) =>
  create(RowSchema, {
    name,
    depth,
    visible: true,
    paint: layer === undefined ? undefined : create(PaintSchema, { layer, datatype: 20, opacity: 1 }),
    ...more,
  });

const ROWS = [
  row("poly", 0, 66),
  row("Back end", 0),
  row("Metals", 1),
  row("met1 - 68/20", 2, 68),
  row("met2", 2, 69, { visible: false }),
  row("via", 1, 70),
  row("boundary", 0, 235),
];

let layouts = 0;
const treeOf = (rows: readonly Row[] = ROWS, id = `layout ${++layouts}`) => new LayerTree(rows, id);
const outline = ({ looks }: LayerTree) => looks.entries.value.map(({ label, depth }) => " ".repeat(depth) + label);
const listed = (tree: LayerTree) => tree.listing.listed.value.map((index) => outline(tree)[index]?.trim());
const indexOf = (tree: LayerTree, name: string) => outline(tree).findIndex((line) => line.trim() === name);
const shown = (tree: LayerTree) => tree.looks.layers.value.filter((it) => tree.isShown(it)).map(({ label }) => label);
const inside = (tree: LayerTree, name: string) => tree.listing.layersIn(indexOf(tree, name));

const stored = new Map<string, string>();
vi.stubGlobal("localStorage", { getItem: stored.get.bind(stored), setItem: stored.set.bind(stored) });

afterEach(() => {
  hideEmpty.value = false;
  borrowedStyling.value = undefined;
});

describe("the list", () => {
  test("a group counts and switches the layers at every depth below it", () => {
    const tree = treeOf();
    expect(tree.listing.count(1)).toEqual({ layers: 3, on: 2 });
    tree.toggle(1);
    expect(tree.switched.value).toEqual({ "69/20": true });
    tree.toggle(1);
    expect(shown(tree)).toEqual(["poly", "boundary"]);
    tree.showDefault();
    expect(shown(tree)).toEqual(["poly", "met1", "via", "boundary"]);
  });

  test("the filter takes words in any case, numbers and groups' names, and looks inside folded groups", () => {
    const tree = treeOf();
    tree.listing.setExpanded(1, false);
    expect(listed(tree)).toEqual(["poly", "Back end", "boundary"]);
    tree.listing.filter.value = " 69/20 ";
    expect(listed(tree)).toEqual(["Back end", "Metals", "met2"]);
    tree.listing.filter.value = "VIA back";
    expect(listed(tree)).toEqual(["Back end", "via"]);
    tree.setVisible(false);
    expect(tree.switched.value).toEqual({ "70/20": false });
    tree.listing.filter.value = "(.*";
    expect(listed(tree)).toEqual([]);
  });

  test("a group of nothing but markers starts folded", () => {
    const tree = treeOf([row("Markers", 0), row("outline", 1, 1, { background: true })]);
    expect(listed(tree)).toEqual(["Markers"]);
  });

  test("hiding empty layers also drops their groups, and switches nothing", () => {
    const tree = treeOf();
    tree.listing.emptyRows.value = new Set([3, 4]);
    hideEmpty.value = true;
    expect(listed(tree)).toEqual(["poly", "Back end", "via", "boundary"]);
    expect(shown(tree)).toContain("met1");
  });

  test("a solo can be added to, and leaves the switches as they were", () => {
    const tree = treeOf();
    tree.toggle(0);
    tree.toggleSolo(4);
    tree.toggle(0);
    expect(shown(tree)).toEqual(["poly", "met2"]);
    tree.toggleSolo(4);
    expect(shown(tree)).toEqual(["met1", "via", "boundary"]);
  });
});

describe("the metal stack", () => {
  const climb = (tree: LayerTree) => {
    const steps: string[] = [];
    while (tree.nextStep(true)) {
      tree.step(true);
      steps.push(`${tree.solo.value?.label}: ${shown(tree).join(" ")}`);
    }
    return steps;
  };
  const named = (...names: string[]) => treeOf(names.map((name, index) => row(name, 0, index)));

  test("shows each of a kit's metals with its pins and vias, and skips those that are empty", () => {
    const levels = { well: 0, a: 2, ab: 3, b: 4, bc: 5, c: 6, p: 4 };
    const tree = treeOf(
      Object.entries(levels).map(([name, stackLevel], at) =>
        row(name, 0, at, { stackLevel, background: name === "p" }),
      ),
    );
    tree.listing.emptyRows.value = new Set([5]);
    expect(climb(tree)).toEqual(["a: a ab", "b: ab b bc p"]);
    tree.step(false);
    expect(tree.solo.value?.label).toBe("a");
  });

  test("goes by names without a kit, and otherwise layer by layer", () => {
    expect(climb(named("Metal2", "M1.pin", "M1", "VIA1", "V23", "M2_dummy", "vtn", "TopMetal1", "mim"))).toEqual([
      "M1: M1.pin M1 VIA1",
      "Metal2: Metal2 VIA1 V23",
      "TopMetal1: TopMetal1",
    ]);
    expect(climb(named("", "core"))).toEqual(["0/20: 0/20", "core: core"]);
  });
});

describe("reordering", () => {
  test("a group moves with its layers, and the server is told in runs", () => {
    const tree = treeOf();
    tree.looks.move(2, { before: 0, depth: 0 });
    expect(outline(tree)).toEqual(["Metals", " met1", " met2", "poly", "Back end", " via", "boundary"]);
    expect(tree.shown.value.restyling?.orderRuns).toEqual([3, 2, 0, 1, 5, 2]);
    tree.looks.move(0, { before: 2, depth: 1 });
    expect(outline(tree).slice(0, 3)).toEqual(["Metals", " met1", " met2"]);
  });

  test("steps lead through every gap, into groups and out of them, and back", () => {
    const tree = treeOf();
    const walk = (down: boolean) => {
      const places: string[] = [];
      for (let gap; (gap = tree.listing.nextGap(indexOf(tree, "poly"), down));) {
        tree.looks.move(indexOf(tree, "poly"), gap);
        const index = indexOf(tree, "poly");
        places.push(`${index}@${tree.looks.entries.value[index]?.depth}`);
      }
      return places.join(" ");
    };
    expect(walk(true)).toBe("1@1 2@2 3@2 4@2 4@1 5@1 5@0 6@0");
    expect(walk(false)).toBe("5@0 5@1 4@1 4@2 3@2 2@2 1@1 0@0");
    expect(tree.shown.value.restyling).toBeUndefined();
  });
});

describe("edits", () => {
  const hatch = create(StippleSchema, { widthPx: 2, rows: [1, 2] });
  const metal = create(PaintSchema, { opacity: 0.25, farOpacity: 0.75 });

  test("opacity carries the look from afar along, and a hollow layer still shows there", () => {
    const far = (opacity: number) => editedPaint(metal, { opacity }).farOpacity;
    expect([far(0.25), far(1)]).toEqual([0.75, 1]);
    expect(far(0)).toBeGreaterThan(0.1);
  });

  test("a stipple starts opaque, and a plain fill translucent", () => {
    const stippled = editedPaint(metal, { stipple: hatch });
    expect(stippled).toMatchObject({ stipple: hatch, opacity: 1, farOpacity: 0.75 });
    expect(editedPaint(stippled, { stipple: NO_STIPPLE }).opacity).toBeLessThan(0.5);
    expect(editedPaint(metal, { stipple: NO_STIPPLE })).toEqual(metal);
  });

  test("they and the order outlast the page and a file with other layers", () => {
    const before = treeOf(ROWS, "kept");
    before.looks.edit(inside(before, "Metals"), { fill: 0xff0000 });
    before.looks.edit(inside(before, "met2"), { stipple: hatch });
    before.looks.move(2, { before: 0, depth: 0 });
    const rows = [row("new", 0, 1), ...ROWS.slice(1, 5), row("met3", 2, 71), ...ROWS.slice(5)];
    const after = treeOf(rows, "kept");
    expect(outline(after)).toEqual(["Metals", " met1", " met2", " met3", "Back end", " via", "boundary", "new"]);
    expect(after.shown.value.restyling?.restyles).toMatchObject([
      { runs: [3, 2], edit: { fill: 0xff0000 } },
      { runs: [4, 1], edit: { stipple: hatch } },
    ]);
    expect(treeOf(rows).shown.value.restyling).toBeUndefined();
  });

  test("what the first release stored still opens, and damage is passed over", () => {
    stored.set("diecast.layer-styling.1.old", "GgwKBTY2LzIwEgMY/wE=");
    expect(treeOf(ROWS, "old").byNumber(66, 20)?.paint.fill).toBe(0xff);
    stored.set("diecast.layer-styling.1.old", "GgwKBTY2");
    expect(treeOf(ROWS, "old").byNumber(66, 20)?.paint.fill).toBe(0);
  });

  test("65,536 layers change together in one message, but cannot all differ", () => {
    const rows = Array.from({ length: 65_536 }, (_, layer) => row("", 0, layer));
    const tree = treeOf(rows);
    tree.looks.edit(tree.looks.layers.value, { fill: 1 });
    tree.looks.move(0, { before: rows.length, depth: 0 });
    expect(toBinary(ShowSchema, create(ShowSchema, tree.shown.value)).length).toBeLessThan(66_000);
    const edits = Object.fromEntries(rows.map((_, layer) => [`${layer}/20`, { fill: layer }]));
    expect(() => tree.looks.adopt(create(StylingSchema, { edits }))).toThrow("Too many layers");
    expect(tree.byRow(7)?.paint.fill).toBe(1);
  });

  test("a preset brings back switches and looks, and two tabs keep each other's", () => {
    const [tree, otherTab] = [treeOf(ROWS, "tabs"), treeOf(ROWS, "tabs")];
    tree.looks.edit(inside(tree, "via"), { fill: 5 });
    tree.toggleSolo(indexOf(tree, "via"));
    tree.changePresets((all) => [...all, tree.asPreset("vias")]);
    otherTab.changePresets((all) => [...all, otherTab.asPreset("plain")]);
    const [vias, plain] = otherTab.presets.value;
    expect(plain?.name).toBe("plain");
    if (vias) otherTab.applyPreset(vias);
    expect([shown(otherTab), otherTab.byRow(5)?.paint.fill]).toEqual([["via"], 5]);
  });
});

describe("for other people", () => {
  test("a view holds the visible layers, and says which of them are gone", async () => {
    const [sender, reader] = [treeOf(), treeOf(ROWS.filter(({ name }) => name !== "met2"))];
    const view = create(ViewSchema);
    visibleLayersPart(() => sender).capture(view);
    expect(view.visible).toBeUndefined();
    sender.toggleSolo(2);
    visibleLayersPart(() => sender).capture(view);
    expect(await visibleLayersPart(() => reader).restore(view)).toEqual(["This layout has no layer 69/20."]);
    expect(shown(reader)).toEqual(["met1"]);
  });

  test("a follower asks for the leader's picture, and gets their own looks back", () => {
    const [leader, follower] = [treeOf(), treeOf()];
    leader.looks.edit(inside(leader, "poly"), { opacity: 0.3 });
    follower.looks.edit(inside(follower, "via"), { fill: 5 });
    const [leaders, own] = [leader.shown.value, follower.shown.value];
    const part = mirroredLooks(() => follower);
    part.mirror(mirroredLooks(() => leader).own.value);
    expect(follower.shown.value).toEqual(leaders);
    part.mirror(undefined);
    expect(follower.shown.value).toEqual(own);
  });

  test("a loaded .lyp has its own default layers, but a leader's switches none", () => {
    const loaded = { rows: [row("poly", 0, 66, { visible: false })] };
    treeOf(ROWS, "loaded").looks.adopt(create(StylingSchema, { loaded }));
    const [leader, follower] = [treeOf(ROWS, "loaded"), treeOf()];
    expect(shown(leader)).not.toContain("poly");
    mirroredLooks(() => follower).mirror(mirroredLooks(() => leader).own.value);
    expect(shown(follower)).toContain("poly");
  });

  test("a leader's nonsense leaves every layer listed once", () => {
    const tree = treeOf();
    const order = ["70/20", "70/20", "none"].map((key) => ({ key, depth: 4e9 }));
    const loaded = { rows: [row("a", 9, 66), row("b", 0, 66), row("c", 3, 999)] };
    const state = create(MirroredLayersSchema, { styling: { order, loaded } });
    mirroredLooks(() => tree).mirror(toBinary(MirroredLayersSchema, state));
    expect(outline(tree).sort()).toEqual(["a", "boundary", "met1", "met2", "via"]);
  });
});

test("a swatch has the layer's outline, dashes and stipple", () => {
  const paint = create(PaintSchema, {
    frame: 0xff0000,
    outlineTone: 1,
    fill: 0xbd0000,
    opacity: 0.5,
    stipple: { widthPx: 2, rows: [0b01, 0b00] },
    lineWidthPx: 1,
    lineDashes: 0b0111,
    linePeriodPx: 4,
  });
  const marks: string[] = [];
  for (const [color, path] of swatchPaths(paint, "dark", { width: 6, height: 4 })) {
    for (const [x0 = 0, y = 0, x1 = 0] of Array.from(path.matchAll(/M(\d+) (\d+)H(\d+)/g), (run) =>
      run.slice(1).map(Number),
    ))
      for (let x = x0; x < x1; x++) marks[6 * y + x] = { 11: ".", 100: "+", 255: "#" }[color >> 16] ?? "?";
  }
  expect(marks.join("")).toBe(["###.##", "#....#", "#.+.+#", "###.##"].join(""));
});
