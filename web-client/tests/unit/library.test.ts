import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { LayoutList_EntrySchema, LayoutListSchema } from "../../src/generated/library_pb";
import { EVERYTHING, find, ORDERS, type Query } from "../../src/library/finding";
import { folderRows, folderTree } from "../../src/library/folders";
import { ListReader } from "../../src/library/list_reader";
import { queryToText, readQuery } from "../../src/library/query_text";
import { steppedCard, tilingOf } from "../../src/library/tiling";
import { ageName, extentName } from "../../src/library/wording";
import { formatBytes } from "../../src/format";

const layouts = [
  "ip/sram/macro_10.gds",
  "ip/sram/macro_9.gds",
  "ip/sram2/big_sram.oas",
  "ip/sram2/sram_1k.gds",
  "soc/a/b/SRAM.gds",
  "soc/a/b/cafe\u0301.gds",
].map((id) => {
  const cut = id.lastIndexOf("/");
  return create(LayoutList_EntrySchema, { id, folder: id.slice(0, cut), name: id.slice(cut + 1) });
});
const names = (query: Partial<Query>, opened: string[] = []) =>
  find(layouts, { ...EVERYTHING, ...query }, opened).map(({ name }) => name);

test("a whole name comes before its start, its middle and its folder, and what was opened first among equals", () => {
  const inNames = ["SRAM.gds", "sram_1k.gds", "big_sram.oas"];
  expect(names({ text: "sram" })).toEqual([...inNames, "macro_10.gds", "macro_9.gds"]);
  expect(names({ text: "sram" }, ["ip/sram/macro_9.gds"])).toEqual([...inNames, "macro_9.gds", "macro_10.gds"]);
});

test("words match in any order, case and spelling of accents, over name and folder", () => {
  expect(names({ text: "  OAS\tip/sram " })).toEqual(["big_sram.oas"]);
  expect(names({ text: "CAF\u00c9 soc" })).toEqual(["cafe\u0301.gds"]);
  expect(names({ text: "sram .*" })).toEqual([]);
});

test("a folder holds what lies below it, and not a neighbour whose name starts alike", () => {
  expect(names({ folder: "ip/sram" })).toEqual(["macro_10.gds", "macro_9.gds"]);
  expect(names({ folder: "soc" })).toHaveLength(2);
});

test("numbers in names sort by value, and recent layouts by when they were opened", () => {
  expect(layouts.slice(0, 2).sort(ORDERS.name.compare)[0]?.name).toBe("macro_9.gds");
  const opened = ["soc/a/b/SRAM.gds", "deleted", "ip/sram/macro_9.gds"];
  expect(names({ shelf: "recent" }, opened)).toEqual(["SRAM.gds", "macro_9.gds"]);
});

test("the tree joins folders that hold only one other, and opens a small tree or the way to the chosen one", () => {
  const rows = (all: readonly { folder: string }[], chosen: string, toggled = new Map<string, boolean>()) =>
    folderRows(folderTree(all), chosen, toggled).map(({ folder }) => `${folder.name} ${folder.count}`);
  expect(rows(layouts, "")).toEqual(["ip 4", "sram 2", "sram2 2", "soc/a/b 2"]);
  const many = [...layouts, ...Array.from({ length: 20 }, (_, run) => ({ folder: `runs/${run}` }))];
  expect(rows(many, "")).toEqual(["ip 4", "runs 20", "soc/a/b 2"]);
  expect(rows(many, "ip/sram2")).toEqual(["ip 4", "sram 2", "sram2 2", "runs 20", "soc/a/b 2"]);
  expect(rows(many, "ip/sram2", new Map([["ip", false]]))).toEqual(rows(many, ""));
});

test("a search comes back whole from the address, beside a view that is not its own", () => {
  const query: Query = { text: "a&b code=1 #(µ).", folder: "my chips/50%", shelf: "comments", order: "size" };
  expect(readQuery(`#v=1&${queryToText(query)}&top=soc`)).toEqual({ query, rest: "v=1&top=soc" });
  expect(readQuery("only=constructor&sort=sideways").query).toEqual(EVERYTHING);
  expect(queryToText(EVERYTHING)).toBe("");
});

test("a changed list is read as a fresh one is, and keeps the entries that are the same", () => {
  const encoded = (openComments: number) =>
    toBinary(
      LayoutListSchema,
      create(LayoutListSchema, {
        layouts: layouts.map((entry, at) => (at ? entry : { ...entry, openComments })),
        library: true,
        notices: ["one", "two"],
        uploads: { folders: [""] },
      }),
    );
  const reader = new ListReader();
  const [before, after] = [reader.read(encoded(128)), reader.read(encoded(129))];
  expect(after).toEqual(fromBinary(LayoutListSchema, encoded(129)));
  expect(after.layouts[1]).toBe(before.layouts[1]);
});

test.each([300, 479, 480, 1137, 3500])("cards fill a width of %d pixels without overlapping", (roomPx) => {
  const { columns, widthPx, heightPx, acrossPx, downPx } = tilingOf(roomPx);
  expect(roomPx - ((columns - 1) * acrossPx + widthPx)).toSatisfy((left: number) => left > -1e-9 && left < 1);
  expect(acrossPx).toBeGreaterThan(widthPx);
  expect(downPx).toBeGreaterThan(heightPx);
});

test("the arrows stay among ten cards in four columns, but lead up out of the first row", () => {
  const step = (key: string, from: number) => steppedCard(key, from, 10, 4, 2);
  expect([step("ArrowDown", 1), step("ArrowDown", 7), step("ArrowDown", 8)]).toEqual([5, 9, 8]);
  expect([step("ArrowLeft", 0), step("ArrowRight", 9), step("PageUp", 6), step("a", 6)]).toEqual([0, 9, 2, undefined]);
  expect(step("ArrowUp", 3)).toBeLessThan(0);
});

test("sizes and ages read as people say them", () => {
  expect([0, 999, 999_999, 11_359_794, 4e15].map(formatBytes)).toEqual(["0 B", "999 B", "1 MB", "11.4 MB", "4000 TB"]);
  expect([-500, 60, 90_000, 4e7].map(ageName)).toEqual(["just now", "1 minute ago", "1 day ago", "1 year ago"]);
  expect(extentName({ widthUm: 3588, heightUm: 120 })).toBe("3.59 × 0.12 mm");
});
