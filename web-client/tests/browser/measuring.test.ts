// The expected figures were read from the same files with KLayout.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE, type Device } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { cell, library, rectangle } from "./support/gds";
import { awaitReadings, chooseMeasure, facts, goTo, inkNear, tapAt } from "./support/measuring";
import { eventually } from "./support/process";
import { corpusFile, hasCorpus, Server } from "./support/server";

const TABLET: Device = { ...DESKTOP, touch: true };
const BOTH = [
  { by: "mouse", device: DESKTOP },
  { by: "touch", device: TABLET },
];

describe.skipIf(!hasCorpus)("a processor", () => {
  const suite = chromiumSuite(() => Server.serve(corpusFile("real/digital_sky130_tinyqv_cpu.oas")));
  async function open(device: Device): Promise<ChromiumUser> {
    const user = await suite.join(device);
    await user.open(suite.server.link());
    return user;
  }

  test.each(BOTH)("a pin is found by name, and the gap to its neighbour measured, by $by", async ({ device }) => {
    const user = await open(device);
    await user.openPanel("Search");
    await user.fill("Search", "ena");
    await user.awaitText(".search-result", /^enaLabel/);
    const found = await user.move(() => user.click(".search-result"));
    expect([found.xUm, found.yUm]).toEqual([expect.closeTo(146.74, 1), expect.closeTo(225.26, 1)]);
    while ((await user.view()).umPerCssPx > 0.012) await user.move(() => user.choose("Zoom in"));
    while ((await user.view()).umPerCssPx < 0.008) await user.move(() => user.choose("Zoom out"));

    // Neither tap is on an edge, nor are the two level.
    await user.takeTool("Ruler");
    await user.openPanel("Rulers");
    await tapAt(user, 146.56, 225.1);
    await tapAt(user, 144.16, 225.07);
    await awaitReadings(user, "2.460 µm");
    expect(await facts(user)).toMatchObject({ dx: "-2.460 µm", dy: "0.000 µm" });

    await chooseMeasure(user, "Width or gap");
    await tapAt(user, 146.7, 225.5);
    await awaitReadings(user, "0.300 µm", "2.460 µm");
    await user.choose("Copy Width");
    expect(await user.clipboard()).toBe("0.300");

    await user.page.reload();
    await awaitReadings(user, "0.300 µm", "2.460 µm");
  });

  test.each([
    { by: "mouse", device: DESKTOP },
    { by: "touch on a phone", device: PHONE },
  ])("a shape names the mirrored instance that it belongs to, by $by", async ({ device }) => {
    const user = await open(device);
    await goTo(user, "252.3, 33.4; 253.3, 34.7");
    const spot = await user.pointAt(252.8, 34.06);
    const tapped = () => user.texts(".canvas-card .shape-cycler, .canvas-card .canvas-summary");
    await eventually(async () => {
      const before = await tapped();
      await user.clickAt(spot);
      await eventually(async () => expect(await tapped()).not.toEqual(before));
      expect((await tapped()).join()).toMatch(/67\/20.*Box · 0\.350 × 0\.650 µm/);
    });
    await user.awaitText(".shape-holder", "in _8995_ sky130_fd_sc_hd__dfxtp_2");
    expect(await user.tab.evaluate(({ x, y }) => document.elementFromPoint(x, y)?.tagName, spot)).toBe("CANVAS");

    await user.choose("Details");
    await user.awaitText(".shape-path", "m0 at 252.540, 35.360");
    expect(await facts(user)).toMatchObject({
      "Lower left": "252.630, 33.735 µm",
      "Upper right": "252.980, 34.385 µm",
      Area: "0.2275 µm²",
      Perimeter: "2.000 µm",
    });
    await eventually(async () => {
      const { x, y } = await user.pointAt(252.8, 34.06);
      expect(await user.tab.evaluate((...at) => document.elementFromPoint(...at)?.tagName, x, y)).toBe("CANVAS");
    });
    await user.choose("Copy the instance path");
    expect(await user.clipboard()).toBe("tt_um_MichaelBell_tinyQV/_8995_");
    await user.click(".shape-step", "_8995_");
    await user.awaitText("[role=treeitem][aria-selected=true]", "sky130_fd_sc_hd__dfxtp_2");
  });

  test("a pin's label is drawn at its place until labels are turned off", async () => {
    const user = await open(DESKTOP);
    await goTo(user, "137, 220; 148, 226");
    const pin = await user.pointAt(141.22, 225.26);
    await eventually(async () => expect(await inkNear(user, pin, 8)).toBeGreaterThan(100));
    await user.keys("t");
    await eventually(async () => expect(await inkNear(user, pin, 8)).toBe(0));
  });

  test("a cell below the depth limit is outlined and named", async () => {
    const user = await open(DESKTOP);
    await goTo(user, "252, 32; 261, 36");
    await user.keys("t");
    // The top left corner of the flip-flop _8995_.
    const { x, y } = await user.pointAt(252.35, 35.6);
    const inkOfName = () => inkNear(user, { x: x + 70, y: y + 9 }, 5);
    await eventually(async () => expect(await inkOfName()).toBe(0));
    await user.keys("-");
    await eventually(async () => expect(await inkOfName()).toBeGreaterThan(70));
    expect(await inkNear(user, { x, y: y + 80 }, 3)).toBeGreaterThan(12);
  });

  test("a pan keeps the labels that stay in view, and brings in others", async () => {
    const user = await open({ width: 1400, height: 500 });
    await goTo(user, "240, 100; 270, 112");
    const patch = (x: number) => inkNear(user, { x, y: 270 }, 150);
    // Export waits for the labels of the present view.
    await user.keys("Shift", "E");
    await user.awaitText(".notice", "Copied the picture.");
    const before = await patch(250);
    expect(before).toBeGreaterThan(1000);
    await user.move(() => user.drag({ x: 200, y: 270 }, { x: 560, y: 0 }));
    await eventually(async () => expect(await patch(160)).toBeGreaterThan(1000));
    expect(await patch(810)).toBe(before);
  });
});

describe.skipIf(!hasCorpus)("a ring resonator", () => {
  const suite = chromiumSuite(() => Server.serve(corpusFile("real/photonics_ring_magnified.gds")));
  async function measure(device: Device, place: string): Promise<ChromiumUser> {
    const user = await suite.join(device);
    await user.open(suite.server.link());
    await user.takeTool("Ruler");
    await user.openPanel("Rulers");
    await goTo(user, place);
    return user;
  }

  test.each(BOTH)("the coupler's gap is 0.100 um, and the ring's outer radius 5.25, by $by", async ({ device }) => {
    const user = await measure(device, "-3, -0.5; 3, 2.5");
    await chooseMeasure(user, "Between shapes");
    await tapAt(user, -2, 0.2);
    await tapAt(user, 2, 1.21);
    await awaitReadings(user, "0.100 µm");

    await chooseMeasure(user, "Radius");
    for (const x of [-2.9, 0.9, 2.9]) await tapAt(user, x, 5.8 - Math.sqrt(5.25 ** 2 - x ** 2));
    await user.awaitText(".ruler-reading", /^R 5\.2[45]\d µm/);
  });

  test("rulers are previewed, constrained, moved, deleted, cleared and brought back by mouse", async () => {
    const user = await measure(DESKTOP, "4, -0.5; 7.5, 1");
    // The bus's corner is at (5.75, 0.45).
    const corner = await user.pointAt(5.75, 0.45);
    await user.page.moveMouse({ x: corner.x + 4, y: corner.y - 3 });
    await eventually(async () => expect(await inkNear(user, { x: corner.x - 5, y: corner.y + 5 }, 1, true)).toBe(4));

    await user.choose("90°");
    await tapAt(user, 4.5, 0.44);
    await tapAt(user, 4.6, -0.04);
    await awaitReadings(user, "0.500 µm");
    expect(await facts(user)).toMatchObject({ dx: "0.000 µm" });

    await user.choose("Any");
    const [end, to] = [await user.pointAt(4.5, -0.05), await user.pointAt(5.745, -0.045)];
    await user.drag(end, { x: to.x - end.x, y: to.y - end.y });
    await eventually(async () => expect(await facts(user)).toMatchObject({ "Point 2": "5.750, -0.050" }));
    await user.keys("Control", "z");
    await awaitReadings(user, "0.500 µm");

    await chooseMeasure(user, "Angle");
    await tapAt(user, 5, 0.44);
    await tapAt(user, 5.74, 0.44);
    await tapAt(user, 5.74, -0.04);
    await awaitReadings(user, "90°", "0.500 µm");
    await user.keys("Delete");
    await awaitReadings(user, "0.500 µm");
    await user.keys("Control", "k");
    await awaitReadings(user);
    await user.click(".notice button", "Undo");
    await awaitReadings(user, "0.500 µm");
  });

  test("taps that wait for a slow server make their ruler, though the tool has been put down", async () => {
    const user = await measure(DESKTOP, "4, -0.5; 7.5, 1");
    const { pid = NaN } = suite.server;
    process.kill(pid, "SIGSTOP");
    try {
      await tapAt(user, 4.5, 0.44);
      await tapAt(user, 4.5, -0.04);
      await user.keys("v");
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await awaitReadings(user, "0.500 µm");
  });

  test("a finger draws a ruler under a magnifier, and a second finger gives it up", async () => {
    const user = await measure(TABLET, "3.5, -0.5; 5.5, 1");
    const [from, to] = [await user.pointAt(4.5, 0.43), await user.pointAt(4.53, -0.03)];
    await user.touch([from], [to], [to, from], [to, from]);
    const finger = await user.tab.touchscreen.touchStart(from.x, from.y);
    await finger.move(to.x, to.y);
    await eventually(async () => expect(await inkNear(user, { x: to.x, y: to.y - 112 }, 30, true)).toBe(3600));
    await finger.end();
    await awaitReadings(user, "0.500 µm");
  });

  test("a follower sees the leader's ruler and selection, until breaking away", async () => {
    const leader = await measure(DESKTOP, "-22, 10; -16, 13");
    const follower = await suite.join(PHONE);
    await follower.open(suite.server.link());
    await follower.choose("People");
    await follower.click('button[aria-label^="Start following"]');
    await follower.awaitText(".follow-banner", "Following");

    await tapAt(leader, -20, 10);
    await tapAt(leader, -17, 10);
    await leader.awaitText(".ruler-reading", /^[23]\.\d{3} µm$/);
    await leader.keys("v");
    await tapAt(leader, -19, 11.4);
    await leader.awaitText(".canvas-card .canvas-summary", /µm/);
    const inkOnRuler = async () => inkNear(follower, await follower.pointAt(-19.8, 10), 4);
    await eventually(async () => {
      expect(await follower.texts(".canvas-summary")).toEqual(await leader.texts(".canvas-card .canvas-summary"));
      expect(await inkOnRuler()).toBeGreaterThan(16);
    });

    await follower.drag({ x: 200, y: 400 }, { x: 30, y: 0 });
    await eventually(async () => expect([await follower.texts(".canvas-card"), await inkOnRuler()]).toEqual([[], 0]));
  });

  test("a dragged box gives each layer's density", async () => {
    const user = await measure(DESKTOP, "-22, 10; -16, 13");
    await user.takeTool("Layer density");
    const [from, to] = [await user.pointAt(-21, 10.5), await user.pointAt(-17, 12.5)];
    await user.drag(from, { x: to.x - from.x, y: to.y - from.y });
    await user.awaitText(".density-list", "1/0");
    // A waveguide of 0.5 um crosses the box.
    const heightUm = Number((await facts(user)).Size?.split(" ")[2]);
    expect(heightUm).toBeCloseTo(2, 1);
    await user.awaitText(".density-list li", new RegExp(`\\b1/0${(50 / heightUm).toFixed(2)}%`));
  });
});

describe("a coupler that a script writes again", () => {
  function write(folder: string, gapNm: number): string {
    const guides = [rectangle(1, 0, 0, 40_000, 500), rectangle(1, 0, 500 + gapNm, 40_000, 500)];
    const marker = rectangle(900, 0, -3000, 40_000, 7000);
    writeFileSync(join(folder, "c.gds"), library([cell(`coupler_gap${gapNm}`, [...guides, marker].flat())]));
    return join(folder, "c.gds");
  }
  const suite = chromiumSuite(() => Server.serve((folder) => write(folder, 200)));

  test("keeps the view under the top cell's new name, and measures its gap again", async () => {
    const user = await suite.join(DESKTOP);
    await user.open(`${suite.server.link()}&box=15,-3,25,4`);
    await user.takeTool("Ruler");
    await user.openPanel("Rulers");
    await chooseMeasure(user, "Width or gap");
    await tapAt(user, 20, 0.6);
    await awaitReadings(user, "0.200 µm");
    await tapAt(user, 18, 0.25);
    await awaitReadings(user, "0.500 µm", "0.200 µm");
    await chooseMeasure(user, "Between shapes");
    for (const yUm of [0.25, 0.95]) await tapAt(user, 23, yUm);
    await awaitReadings(user, "0.200 µm", "0.500 µm", "0.200 µm");
    const before = await user.view();

    write(suite.server.folder, 300);
    await user.awaitText(".notice", /new version\. The distance of 0\.200 µm is now 0\.300 µm, and 1 other ruler/);
    await eventually(async () => expect(await user.view()).toEqual({ ...before, topCell: "coupler_gap300" }));
    await awaitReadings(user, "0.300 µm", "0.500 µm", "0.300 µm");
    await user.page.reload();
    await awaitReadings(user, "0.300 µm", "0.500 µm", "0.300 µm");

    write(suite.server.folder, 0);
    await user.awaitText(".ruler-row:last-child", /^0\.300 µmLength/);
  });
});
