import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { drop } from "./support/dropping";
import { eventually } from "./support/process";
import { corpusFile, hasCorpus, Server } from "./support/server";
import { MARKUP_NAME } from "./support/test_chip";

/** The middle of the first marker of generated_caravel_clocking.lyrdb, and of the second. */
const FIRST = { x: 71.39, y: 70.72 };
const SECOND = { x: 71.39, y: 81.6 };

/** One marker without area. */
const CALIBRE = `caravel_clocking 1000\n${MARKUP_NAME}\n1 1 0 Jan 1 00:00:00 2020\np 1 1\n20000 30000\n`;
const WAIVERS = `caravel_clocking 1000\n${MARKUP_NAME}\n0 0 1 Jan 1 00:00:00 2020\nWE0 Agreed with the foundry\n`;

/** Whether anything is drawn over the layout at a place. */
async function isMarked(user: ChromiumUser, xUm: number, yUm: number): Promise<boolean> {
  return user.page.evaluate(
    ({ x, y }) => {
      const canvas = document.querySelector<HTMLCanvasElement>(".overlay-canvas");
      const { left = 0, top = 0 } = canvas?.getBoundingClientRect() ?? {};
      return (canvas?.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data[3] ?? 0) > 200;
    },
    await user.pointAt(xUm, yUm),
  );
}

async function expectCentredOn(user: ChromiumUser, { x, y }: { x: number; y: number }): Promise<void> {
  await eventually(async () => {
    const { xUm, yUm, umPerCssPx } = await user.view();
    expect(Math.hypot(xUm - x, yUm - y)).toBeLessThan(0.02);
    expect(umPerCssPx).toBeLessThan(0.02);
  });
}

async function openAs(user: ChromiumUser, name: string, link: string): Promise<void> {
  await user.tab.evaluateOnNewDocument((chosen) => {
    if (location.protocol.startsWith("http")) localStorage.setItem("diecast.name.1", chosen);
  }, name);
  await user.open(link);
}

describe.skipIf(!hasCorpus)("markers", () => {
  const suite = chromiumSuite(() =>
    Server.serve(
      corpusFile("real/digital_sky130_caravel_clocking.gds.gz"),
      "--markers",
      corpusFile("tech/drc/generated_caravel_clocking.lyrdb"),
    ),
  );

  test("one steps and waives by keyboard, another follows a link by touch, and a kill loses nothing", async () => {
    const { server } = suite;
    const designer = await suite.join(DESKTOP);
    await openAs(designer, "Designer", server.link());
    await designer.openPanel("Markers");
    await designer.awaitText(".marker-tree", /m2\.space.*10.*m3\.width.*9/);
    await designer.click(".marker-branch", "m3.width");
    await designer.type("n");
    await designer.awaitText(".marker-position", "11 of 19");
    await designer.awaitText(".marker-details", /Distance0\.\d+ µm/);
    await designer.page.press("Escape");
    await designer.awaitText(".marker-position", "Step through");
    await designer.type("nn");
    await designer.awaitText(".marker-position", "2 of 19");
    await expectCentredOn(designer, SECOND);
    await designer.awaitText(".marker-row[aria-selected=true]", "71.39, 81.6");
    await designer.choose("Previous marker");
    await expectCentredOn(designer, FIRST);

    await designer.choose("More for this marker");
    await designer.choose("Copy a link to this marker");
    const link = await eventually(async () => {
      const copied = await designer.clipboard();
      expect(copied).toContain("marker=");
      return copied;
    });
    const visitor = await suite.join(PHONE);
    // A script's link has no view.
    await openAs(visitor, "Visitor", `${server.link()}&${/marker=[\w-]+/.exec(link)?.[0] ?? ""}`);
    await expectCentredOn(visitor, FIRST);
    await visitor.open(link);
    await visitor.awaitText(".marker-details", /m2\.space.*Visited by Designer/s);
    await expectCentredOn(visitor, FIRST);

    await visitor.choose("Waive…");
    await visitor.fill("Reason", "Seen by Visitor");
    await designer.tab.bringToFront();
    await designer.choose("Waive…");
    await designer.fill("Reason", MARKUP_NAME);
    await designer.page.press("Enter");
    await designer.awaitText(".marker-waiver", "Waived by Designer");
    await visitor.click(".dialog-actions button", "Waive");
    await visitor.awaitText(".dialog [role=alert]", "Designer has just waived this");
    await visitor.choose("Cancel");
    await visitor.awaitText(".marker-waiver", MARKUP_NAME);

    await server.halt("SIGKILL");
    await server.resume();
    await designer.open(link);
    await designer.awaitText(".marker-waiver", MARKUP_NAME);
    await designer.choose("Actions for m3.width");
    await designer.choose("Waive 9 markers…");
    await designer.fill("Reason", "Pin stubs");
    await designer.page.press("Enter");
    await designer.awaitText(".marker-set", "9 / 19");
    await designer.choose("Unwaived");
    await eventually(async () => expect((await designer.texts(".marker-tree")).join()).not.toContain("m3.width"));

    await designer.choose("Comment on this marker");
    await designer.tab.waitForSelector(".review-draft");
    expect(await designer.tab.$eval(".review-draft textarea", ({ value }) => value)).toBe(
      "m2.space in caravel_clocking: ",
    );
  });

  test("dropped files are drawn, tapped, stored and removed, and one for another layout says so", async () => {
    const { server } = suite;
    const user = await suite.join(DESKTOP);
    await openAs(user, "Designer", server.link());
    await user.openPanel("Markers");
    await user.awaitText(".marker-tree", "m2.space");
    expect(await isMarked(user, 20, 30)).toBe(false);
    await drop(user, { "drc.results.waived": WAIVERS, "drc.results": CALIBRE });
    await user.awaitText(".marker-tree", MARKUP_NAME);
    await eventually(async () => expect(await isMarked(user, 20, 30)).toBe(true));
    await user.clickAt(await user.pointAt(20, 30));
    await user.awaitText(".marker-waiver", /Waived in the marker file.*Agreed with the foundry/s);

    await drop(user, { "other.lyrdb": readFileSync(corpusFile("tech/drc/ihp_6502.lyrdb"), "utf8") });
    await user.awaitText(".marker-troubles", /other\.lyrdb is not drawn.*"cpu_top", which this layout lacks/);
    await drop(user, { "cut.results": CALIBRE.replace("30000", "x") });
    await user.awaitText("body", "cut.results: line 5: expected a vertex's two coordinates");

    await server.halt("SIGKILL");
    await server.resume();
    await user.open(server.link());
    await user.openPanel("Markers");
    await user.awaitText(".marker-tree", MARKUP_NAME);
    await user.choose("Actions for drc.results");
    await user.choose("Remove…");
    await user.click(".dialog-actions button", "Remove");
    await eventually(async () => expect(await isMarked(user, 20, 30)).toBe(false));
    await eventually(async () => expect(await user.texts(".marker-set")).toHaveLength(2));
  });
});
