import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import type { Point } from "../../src/view/camera";
import { chromiumSuite, DESKTOP, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { drop } from "./support/dropping";
import { cell, label, library, placement, rectangle } from "./support/gds";
import { eventually } from "./support/process";
import { enter, pinComment } from "./support/reviewing";
import { Server } from "./support/server";

/** The middle of the one via that moves, before and after, in micrometres. */
const WAS = { x: 521.1, y: 281.1 };
const IS = { x: 521.7, y: 281.1 };

/** 400 tiles of wires and vias, over 800 by 400 um. */
function chip(moved: boolean): Buffer {
  const steps = (count: number) => Array.from({ length: count }, (_, step) => step);
  const tile = (firstViaNm: number) =>
    steps(10).flatMap((row) => [
      ...rectangle(1, 0, row * 2000 + 800, 38_000, 600),
      ...steps(10).flatMap((n) => rectangle(2, row + n ? 1000 + n * 4000 : firstViaNm, row * 2000 + 1000, 200, 200)),
    ]);
  const tiles = steps(400).flatMap((n) =>
    placement(n === 14 * 20 + 13 ? "patched" : "tile", (n % 20) * 40_000, Math.floor(n / 20) * 20_000),
  );
  const name = label(1, 100_000, 101_000, moved ? "clk_new" : "clk_old");
  return library([
    cell("tile", tile(1000)),
    cell("patched", tile(moved ? 1600 : 1000)),
    cell("soc", [...tiles, ...name]),
  ]);
}

function write(path: string, moved: boolean): string {
  writeFileSync(`${path}.part`, chip(moved));
  renameSync(`${path}.part`, path);
  return path;
}

/** The colour on the glass, at a point of the window. */
async function colourAt(user: ChromiumUser, { x, y }: Point): Promise<number[]> {
  const { data, width } = PNG.sync.read(await user.page.screenshot());
  const at = 4 * (Math.floor(y) * width + Math.floor(x));
  return [...data.subarray(at, at + 3)];
}

const seenAt = async (user: ChromiumUser, um: Point) => colourAt(user, await user.pointAt(um.x, um.y));
const redOverBlue = ([red = 0, , blue = 0]: number[]) => red - blue;

/** Opens a view of a few micrometres around the via, and keeps the comparison that the address names. */
async function lookClosely(user: ChromiumUser): Promise<void> {
  await user.awaitText(".compare-bar", "Removed");
  await eventually(() => expect(user.tab.url()).toContain("compare="));
  const other = /compare=\w+/.exec(user.tab.url())?.[0] ?? "";
  await user.change(() => user.page.evaluate((hash) => (location.hash = hash), `box=519.4,280,523.4,282.2&${other}`));
}

describe("comparing with the version before a reload", () => {
  const suite = chromiumSuite(() => Server.serve((folder) => write(join(folder, "soc.gds"), false)));

  test("a planted one-via change is found, shown, waived and flagged on its comment", async () => {
    const { server } = suite;
    const designer = await enter(await suite.join(DESKTOP), "Designer", `${server.link()}&box=519.4,280,523.4,282.2`);
    await pinComment(designer, WAS.x, WAS.y - 0.1, "Too near the end");
    await designer.openPanel("Comments");
    await designer.awaitText(".review-number", "1");
    await designer.change(() => designer.type("f"));
    await drop(designer, { "drc.results": "soc 1000\nspace\n1 1 0 Jan 1 00:00:00 2020\np 1 1\n20000 30000\n" });
    await designer.awaitText(".marker-set", "drc.results");
    write(server.chip, true);
    await designer.choose("What changed?");
    await designer.awaitText(".compare-findings", /^2\/0.*\+0\.04 −0\.04 µm²2$/);
    await designer.choose("Cells 2");
    await designer.awaitText(".compare-findings", /patched.*Its shapes/);
    await designer.choose("Labels 2");
    await designer.awaitText(".compare-findings", /clk_new/);

    await designer.openPanel("Comments");
    await designer.awaitText(".review-changed", "Changed");
    await designer.click(".review-row");
    await designer.awaitText(".review-age", "This area has changed: 2/0.");
    await designer.choose("Resolve");
    await designer.choose("Back to the list");

    await designer.openPanel("Compare");
    await designer.choose("Step through 2 differences");
    // The DRC marker stays out of the comparison.
    await designer.awaitText(".marker-position", "1 of 2");
    await eventually(async () => expect((await designer.view()).xUm).toBeCloseTo(IS.x, 1));
    await designer.choose("Waive…");
    await designer.fill("Reason", "Asked for in comment 1");
    await designer.click("dialog button", "Waive");
    await designer.awaitText(".marker-waiver", "Asked for in comment 1");
    await designer.choose("Deselect the marker");

    await lookClosely(designer);
    await eventually(async () => expect(redOverBlue(await seenAt(designer, WAS))).toBeGreaterThan(50));
    expect(redOverBlue(await seenAt(designer, IS))).toBeLessThan(-50);
  });
});

describe("comparing with another file", () => {
  const suite = chromiumSuite(() =>
    Server.serve(
      (folder) => {
        write(join(folder, "old.gds"), false);
        return write(join(folder, "soc.gds"), true);
      },
      "--compare",
      "{folder}",
    ),
  );

  test("one via shows from afar, the swipe and the blink show each side, and a follower and a link see the same", async () => {
    const designer = await enter(await suite.join(DESKTOP), "Designer", suite.server.link());
    await designer.openPanel("Compare");
    await designer.click(".compare-sides .list-row", "old.gds");
    await designer.awaitText(".compare-bar", "Removed");
    await eventually(async () => {
      const { x, y } = await designer.pointAt(WAS.x, WAS.y);
      // Either a ring around it or a count on it.
      const around = [await colourAt(designer, { x, y: y - 9 }), await colourAt(designer, { x, y: y - 8 })];
      expect(Math.max(...around.flat())).toBeGreaterThan(200);
    });

    await lookClosely(designer);
    await designer.choose("Blink");
    await designer.click(".compare-blink button", "B");
    await designer.awaitStatus("Sharp");
    const sample = async (user = designer) => [await seenAt(user, WAS), await seenAt(user, IS)];
    const [wire, via] = await sample();
    expect(wire).not.toEqual(via);
    await designer.type("q");
    await eventually(async () => expect(await sample()).toEqual([via, wire]));

    await designer.choose("Swipe");
    await eventually(async () => expect(await sample()).toEqual([via, via]));
    const handle = await designer.box(".compare-handle");
    await designer.drag({ x: handle.x + handle.width / 2, y: handle.y + 150 }, { x: 200, y: 0 });
    await eventually(async () => expect(await sample()).toEqual([via, wire]));

    await eventually(() => expect(designer.tab.url()).toContain("compare-mode=swipe"));
    const visitor = await enter(
      await suite.join(PHONE),
      "Visitor",
      `${suite.server.link()}&${new URL(designer.tab.url()).hash.slice(1)}`,
    );
    await visitor.awaitText(".compare-bar [aria-pressed=true]", "Swipe");
    await visitor.choose("Stop comparing");
    await visitor.choose("People");
    await visitor.choose("Start following Designer");
    await eventually(async () => expect(await sample(visitor)).toEqual([via, wire]));
    await designer.choose("Stop comparing");
    await eventually(async () => expect(await visitor.texts(".compare-bar")).toEqual([]));
  });

  test("--compare opens on the comparison, whose settings reach a cell and say what is wrong", async () => {
    const server = await Server.serve(suite.server.chip, "--compare", join(suite.server.folder, "old.gds"));
    try {
      const designer = await enter(await suite.join(DESKTOP), "Designer", server.link());
      await designer.awaitText(".compare-bar", "Removed");
      await designer.openPanel("Compare");
      await designer.choose("Comparison settings…");
      await designer.fill("Top cell of A", "tiles");
      await designer.fill("Top cell of B", "patched");
      await designer.click("dialog button", "Compare");
      await designer.awaitText(".dock [role=alert]", 'Layout A has no cell "tiles"');
      await designer.choose("Settings…");
      await designer.fill("Top cell of A", "tile");
      await designer.fill("Layers", "1/0");
      await designer.click("dialog button", "Compare");
      await designer.awaitText(".dock", /tile.*patched.*only 1 layer.*Both sides draw exactly the same/);
    } finally {
      await server.close();
    }
  });
});
