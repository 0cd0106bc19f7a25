// The features through the page. Prints an empty line once the browser runs. Then takes lines of a feature and the path
// of its plan, and prints an empty line after each job's figures.
import { readFileSync, renameSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { launchChromium } from "../chromium.mjs";
import { Visitor } from "./visitor.mjs";

/** A view of 10 um around the start of a signal net: so something is under the pointer. */
function onWire({ signals, dbu_um }) {
  const [x, y] = signals[0].at_dbu.map((dbu) => dbu * dbu_um);
  return [x - 5, y - 3, x + 5, y + 3];
}

async function runCommand(label) {
  await user.type("Ctrl+p");
  await user.see("dialog.palette");
  await user.keys.sendCharacter(label);
  await user.type("Enter");
}

const whole = (plan) => user.visit(plan.link, plan.views[0]);
const close = (plan) => user.visit(plan.link, plan.close);
const wire = (plan) => user.visit(plan.link, onWire(plan));
const timeKey = (title, key, count = "sharpenings") => user.timeUntilMore(title, count, () => user.type(key));
const timeUntilSeen = (title, action, ...sight) => user.time(title, () => action().then(() => user.see(...sight)));

const JOBS = {
  async open({ link, started_s }) {
    const open = () => user.tab.goto(link).then(() => user.until(() => seen.pictures));
    await user.time("open: command to first picture", open, started_s);
    await user.time("open: from there to sharp", () => user.sharp());
  },
  async frames(plan) {
    await whole(plan);
    await timeKey("frames: zooming in until sharp", "z");
  },
  async "3d"(plan) {
    await whole(plan);
    await timeKey("3d: entering", "V", "pictures");
  },
  async layers(plan) {
    await whole(plan);
    await timeKey("layers: one metal", "]");
  },
  async hiding(plan) {
    await whole(plan);
    await user.timeUntilMore("hiding: depth 1", "sharpenings", () =>
      user.tab.evaluate(() => (location.hash = "depth=1")),
    );
  },
  async cells(plan) {
    await whole(plan);
    await timeUntilSeen("cells: opening the tree", () => user.type("h"), ".cell-row");
  },
  async search(plan) {
    await whole(plan);
    await user.type("/");
    await user.see("input[aria-label=Search]:focus");
    await timeUntilSeen("search: text to results", () => user.keys.sendCharacter(plan.words[0]), ".search-result");
  },
  async pick(plan) {
    const at = await wire(plan);
    await timeUntilSeen("pick: click to card", () => user.mouse.click(...at), ".canvas-card");
  },
  async snap(plan) {
    const [x, y] = await wire(plan);
    await user.type("r", "R");
    await user.mouse.click(x - 200, y);
    await timeUntilSeen("snap: a ruler's second click", () => user.mouse.click(x, y), ".ruler-reading");
  },
  async width(plan) {
    const at = await wire(plan);
    await user.type("r", "R");
    const menu = await user.see('select[aria-label="What to measure"]');
    await menu.select(await menu.evaluate(({ options }) => [...options].find(({ text }) => /width/i.test(text)).value));
    await timeUntilSeen("width: click to reading", () => user.mouse.click(...at), ".ruler-reading");
  },
  async labels(plan) {
    await close(plan);
    await user.type("t");
    await timeKey("labels: switching on", "t", "texts");
  },
  async section(plan) {
    const [x, y] = await wire(plan);
    await user.type("k");
    await user.mouse.move(x - 200, y);
    await user.mouse.down();
    await user.mouse.move(x + 200, y, { steps: 2 });
    await timeUntilSeen("section: line to plot", () => user.mouse.up(), ".cut-plot");
  },
  async markers(plan) {
    await whole(plan);
    await user.type("m");
    const text = readFileSync(plan.markers, "utf8");
    const file = await user.tab.evaluateHandle((content) => new File([content], "drc.results"), text);
    const drop = (dropped) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(dropped);
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    };
    await timeUntilSeen("markers: file to list", () => file.evaluate(drop), ".marker-branch", "rule0");
    await user.sharp();
    await timeKey("markers: the next until sharp", "n");
  },
  async reports(plan) {
    await whole(plan);
    await runCommand("Export the review");
    await user.timeUntilMore("reports: 20 comments with pictures", "files", () => user.press("Download"));
  },
  async comments(plan) {
    const [x, y] = await wire(plan);
    await user.type("c");
    await user.mouse.click(x + 100, y + 100);
    await user.see(".review-draft textarea:focus");
    await user.keys.sendCharacter("This strap is narrow.");
    await user.time("comments: posting", () => user.press("^Post").then(() => user.lose(".review-draft")));
  },
  async exports(plan) {
    await whole(plan);
    await timeKey("exports: the view", "e", "files");
  },
  async sharing(plan) {
    await whole(plan);
    await user.type("S");
    await user.see("button", "Make link");
    await timeUntilSeen("sharing: making a link", () => user.press("Make link"), ".share-url input");
  },
  async reload(plan) {
    await close(plan);
    await user.time("reload: file to sharp picture", async () => {
      renameSync(plan.replacement, plan.served);
      await user.see(".notice", "The file changed");
      await user.sharp();
    });
  },
  async compare(plan) {
    await whole(plan);
    const compare = () => runCommand("Compare with the version before");
    await timeUntilSeen("compare: with the revision before", compare, ".compare-findings", "µm²");
  },
  async library({ link }) {
    await timeUntilSeen("library: link to list", () => user.tab.goto(link), ".chip-cards a");
  },
  async trace(plan) {
    const at = await wire(plan);
    await user.type("w");
    await timeUntilSeen("trace: click to net", () => user.mouse.click(...at), ".net-banner, .net-row", "shape|pin");
  },
  async density(plan) {
    await whole(plan);
    await user.type("d");
    await timeUntilSeen("density: whole, estimated", () => user.press("Whole view"), ".density-list li");
  },
};

const browser = await launchChromium(1280, 720);
process.on("SIGTERM", () => process.exit(1));
const user = await Visitor.enter(browser);
writeSync(1, "\n");
for await (const line of createInterface({ input: process.stdin })) {
  const [, feature, path] = /^(\S+) (.*)/.exec(line);
  await JOBS[feature](JSON.parse(readFileSync(path, "utf8")));
  await user.leave();
  writeSync(1, "\n");
}
await browser.close();
