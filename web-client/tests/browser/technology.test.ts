import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { drop } from "./support/dropping";
import { cell, library, rectangle } from "./support/gds";
import { tapAt } from "./support/measuring";
import { eventually } from "./support/process";
import { download, enter } from "./support/reviewing";
import { Server } from "./support/server";
import { MARKUP_NAME } from "./support/test_chip";

/** Two wires that cross, with a via between them, in a process of which nothing is known. */
function writeCrossing(folder: string): string {
  const shapes = [
    rectangle(1, 0, 4000, 10000, 1000),
    rectangle(2, 4250, 4250, 500, 500),
    rectangle(3, 4000, 0, 1000, 10000),
  ];
  writeFileSync(join(folder, "crossing.gds"), library([cell("top", shapes.flat())]));
  return join(folder, "crossing.gds");
}

const GDS3D = `LayerStart: ${MARKUP_NAME}\nLayer: 1\nHeight: 500\nThickness: 250\nGloss: 1\nLayerEnd\n`;

const suite = chromiumSuite(() => Server.serve(writeCrossing));

/** From the top: the name, the bottom and the thickness of each. */
const awaitSlabs = (user: ChromiumUser, ...slabs: string[]) =>
  eventually(async () => {
    const cells = await user.texts(".tech-slab-head :is(.tech-name, .tech-height)");
    expect(cells.slice(0, -3).join(" ")).toBe(slabs.join(" "));
  });

const NOMINAL = ["3/0 0.800 0.400", "2/0 0.400 0.400", "1/0 0.000 0.400"];
const THICKENED = ["3/0 1.400 0.400", "2/0 0.400 1.000", "1/0 0.000 0.400"];

async function type(user: ChromiumUser, field: string, text: string): Promise<void> {
  await user.fill(field, text);
  await user.keys("Enter");
}

test("a finger makes a stack and a connection, which last, and which a link and a follower get", async () => {
  const lead = await enter(await suite.join(PHONE), "Lead", suite.server.link());
  await lead.openPanel("Stack");
  await lead.awaitText(".tech-note", "Heights are nominal");
  await lead.click(".tech-slab-head", "2/0");
  await type(lead, "Layers", "2/0 &");
  await lead.awaitText(".tech-entry [role=alert]", "expected a layer");
  await lead.keys("Escape");
  await type(lead, "Thickness", "1000 nm");
  await awaitSlabs(lead, ...THICKENED);
  await lead.choose("Connections");
  await lead.choose("Add a connection");
  await lead.takeTool("Trace a net");
  await tapAt(lead, 1, 4.5);
  await lead.awaitText(".net-banner", "3 shapes");

  const vendor = await enter(suite.user, "Vendor", suite.server.link());
  await vendor.openPanel("Stack");
  await awaitSlabs(vendor, ...NOMINAL);
  await vendor.choose("People");
  await vendor.choose("Start following Lead");
  await awaitSlabs(vendor, ...THICKENED);
  await vendor.awaitText(".net-banner", "3 shapes");

  await eventually(() => expect(lead.tab.url()).toMatch(/nets=.*tech=|tech=.*nets=/));
  await vendor.open(`${suite.server.link()}&${new URL(lead.tab.url()).hash.slice(1)}`);
  await vendor.awaitText(".net-banner", "3 shapes");
  await vendor.openPanel("Stack");
  await vendor.awaitText(".tech-footer", "came with a link");

  await lead.open(suite.server.address());
  await lead.openPanel("Stack");
  await awaitSlabs(lead, ...THICKENED);
  await lead.click(".tech-footer button", "Reset");
  await awaitSlabs(lead, ...NOMINAL);
});

test("a dropped file lists its problems, is saved for everybody and as a file, and outlasts a restart", async () => {
  const owner = await suite.join(DESKTOP);
  await owner.open(suite.server.link());
  await drop(owner, { "empty.lyt": "<technology></technology>" });
  await owner.awaitText(".notice", /empty\.lyt: .*connect/);
  await drop(owner, { "results.txt": "top 1000\nwidth\n1 1 0 Jan 1 00:00:00 2020\np 1 1\n2000 4500\n" });
  await owner.awaitText(".dock[aria-label=Markers]", "results.txt");
  await drop(owner, { "process.txt": GDS3D });
  await owner.awaitText(".tech-problems", /1 problem in process\.txtLine 5: "Gloss: 1" is not understood/);
  const loaded = `${MARKUP_NAME} 0.500 0.250`;
  await awaitSlabs(owner, loaded);

  const other = suite.user;
  await other.open(suite.server.link());
  await other.openPanel("Stack");
  await awaitSlabs(other, ...NOMINAL);
  await owner.choose("Save for everybody");
  await awaitSlabs(other, loaded);

  await owner.choose("Stack options");
  const saved = await download(owner, suite.server, () => owner.choose("Save the heights as .lyd25"));
  expect(saved).toContain("z(input('1/*'), zstart: 0.500000, height: 0.250000");

  await suite.server.halt();
  await suite.server.resume();
  await other.open(suite.server.address());
  await other.openPanel("Stack");
  await awaitSlabs(other, loaded);
  await other.choose("Stack options");
  await other.choose("Reset for everybody");
  await awaitSlabs(other, ...NOMINAL);
});
