import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { chromiumSuite, DESKTOP } from "./support/chromium_suite";
import { eventually } from "./support/process";
import { Server } from "./support/server";
import { writeTestChip } from "./support/test_chip";

const manual = readFileSync(new URL("../../../docs/api.md", import.meta.url), "utf8");
const examples = [...manual.matchAll(/```sh\n([^`]*)```/g)].map(([, text]) => text ?? "");

/** Two markers, of which the first is waived. */
const results = (top: string) => `<report-database><top-cell>${top}</top-cell>
<categories><category><name>m1.space</name></category></categories><cells><cell><name>${top}</name></cell></cells><items>
<item><tags>waived</tags><category>'m1.space'</category><cell>${top}</cell><values><value>box: (1,1;2,2)</value></values></item>
<item><category>'m1.space'</category><cell>${top}</cell><values><value>box: (20,30;21,31)</value></values></item>
</items></report-database>`;

const suite = chromiumSuite(() =>
  Server.serve((folder) => {
    mkdirSync(join(folder, "project"));
    return join(folder, "project");
  }),
);

test("the manual's CI job attaches a result, and its link opens the page on the failing marker", async () => {
  const { server } = suite;
  const [, attach, goOn] = examples;
  const layout = join(server.chip, "top.gds");
  copyFileSync(writeTestChip(server.folder), layout);
  const { top } = JSON.parse(await server.run("info", layout, "--json")) as { top: string };
  writeFileSync(join(server.chip, "drc.lyrdb"), results(top));
  const token = await server.run("token", "--data", server.data, "--label", "ci", "--role", "reviewer", server.chip);
  const printed = new URL(server.printedLink);
  const { stdout } = await promisify(execFile)("sh", ["-ec", `${attach}${goOn}`], {
    cwd: server.chip,
    env: { PATH: process.env.PATH, URL: printed.origin, TOKEN: token.trim() },
  });
  const [, link = ""] = /^1 DRC errors: (\S+)/.exec(stdout) ?? [];
  expect(link).toContain(`${printed.origin}/?layout=`);
  expect(PNG.sync.read(readFileSync(join(server.chip, "marker.png"))).width).toBe(800);

  const designer = await suite.join(DESKTOP);
  await designer.tab.goto(server.printedLink);
  await designer.awaitText("body", /top\.gds/);
  await designer.open(link);
  await designer.awaitText(".marker-position", "2 of 2");
  await eventually(async () => {
    const { xUm, yUm, umPerCssPx } = await designer.view();
    expect(Math.hypot(xUm - 20.5, yUm - 30.5)).toBeLessThan(0.02);
    expect(umPerCssPx).toBeLessThan(0.02);
  });
});
