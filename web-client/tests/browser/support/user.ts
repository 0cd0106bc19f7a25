import { setTimeout as rest } from "node:timers/promises";
import { PNG } from "pngjs";
import { expect } from "vitest";
import { middleOf, type Box, type Point, type Rect } from "../../../src/view/camera";
import type { KeptView } from "../../../src/views/tab_view";
import { readLink } from "../../../src/views/view_text";
import type { Page } from "./page";
import { crop, expectSamePicture, turnedAnticlockwise } from "./pictures";
import { eventually } from "./process";
import type { Server } from "./server";

/** Part of the gesture, not a wait: a hand that rests before it lets go throws nothing. */
export const REST_BEFORE_LIFTING_MS = 120;

export interface SeenView {
  readonly topCell: string;
  readonly orientation: number;
  readonly whole: boolean;
  readonly boxUm: Box;
  /** The centre. */
  readonly xUm: number;
  readonly yUm: number;
  readonly umPerCssPx: number;
  /** The visible layers, as "layer/datatype". Absent while they are the default ones. */
  readonly layers: string[] | undefined;
  /** Names, then patterns. */
  readonly hidden: string[];
  readonly maxDepth: number | undefined;
}

/** Someone at the viewer, in any browser. */
export class User {
  constructor(readonly page: Page) {}

  /** Opens a link as a new tab would, and waits for the sharp picture. */
  async open(link: string): Promise<void> {
    if (await this.page.evaluate(() => location.protocol.startsWith("http"))) {
      await this.page.evaluate(() => addEventListener("pagehide", () => sessionStorage.clear()));
      await this.page.goto("about:blank");
    }
    await this.page.goto(link);
    await this.awaitStatus("Sharp");
  }

  texts(selector: string): Promise<string[]> {
    return this.page.evaluate(
      (wanted) => [...document.querySelectorAll(wanted)].map((element) => element.textContent ?? ""),
      selector,
    );
  }

  async awaitText(selector: string, text: string | RegExp): Promise<void> {
    await eventually(async () => expect((await this.texts(selector)).join("\n")).toMatch(text));
  }

  awaitStatus(status: string): Promise<void> {
    return this.awaitText(".status", new RegExp(`^${status}$`));
  }

  /** Clicks or taps the first match that is on screen and holds `text`. */
  async click(selector: string, text = ""): Promise<void> {
    const { x, y, width, height } = await eventually(() => this.box(selector, text, true));
    await this.clickAt({ x: Math.round(x + width / 2), y: Math.round(y + height / 2) });
  }

  /** Clicks or taps the button, tab or menu item of this accessible name. */
  async choose(name: string): Promise<void> {
    const named = `button[aria-label=${JSON.stringify(name)}]`;
    const found = await eventually(() => this.box(named, "", true).catch(() => this.box("button", name, true)));
    await this.clickAt({ x: Math.round(found.x + found.width / 2), y: Math.round(found.y + found.height / 2) });
  }

  async clickAt(at: Point): Promise<void> {
    await this.page.moveMouse(at);
    await this.page.setMouseButton(true);
    await this.page.setMouseButton(false);
  }

  async type(text: string): Promise<void> {
    for (const key of text) await this.page.press(key);
  }

  /** In CSS pixels. `reachable` passes over what a pointer could not hit, once it is scrolled into view. */
  box(selector: string, text = "", reachable = false): Promise<Rect> {
    return this.page.evaluate(
      (wanted, within, mustReach) => {
        const isReached = (candidate: Element) => {
          candidate.scrollIntoView({ block: "nearest", inline: "nearest" });
          const { x, y, width, height } = candidate.getBoundingClientRect();
          return candidate.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        };
        const element = [...document.querySelectorAll(wanted)].find(
          (candidate) => candidate.textContent?.includes(within) && (!mustReach || isReached(candidate)),
        );
        if (!element) throw new Error(`There is no ${wanted} with "${within}"`);
        const { x, y, width, height } = element.getBoundingClientRect();
        return { x, y, width, height };
      },
      selector,
      text,
      reachable,
    );
  }

  /** Where a point of the layout is in the window, in a view that is neither turned nor mirrored. */
  async pointAt(xUm: number, yUm: number): Promise<Point> {
    const view = await this.view();
    const { x, y, width, height } = await this.box(".picture canvas");
    return {
      x: x + width / 2 + (xUm - view.xUm) / view.umPerCssPx,
      y: y + height / 2 - (yUm - view.yUm) / view.umPerCssPx,
    };
  }

  /** The view that the page last rested at. */
  async view(): Promise<SeenView> {
    const { stored, widthPx } = await this.page.evaluate(() => ({
      stored: sessionStorage.getItem(Object.keys(sessionStorage).find((key) => key.startsWith("diecast.view")) ?? ""),
      widthPx: document.querySelector(".picture canvas")?.getBoundingClientRect().width ?? NaN,
    }));
    const { text, whole } = JSON.parse(stored ?? "") as KeptView;
    const { view } = readLink(text);
    if (!view?.box) throw new Error(`No box in ${text}`);
    const { topCell, orientation, box, visible, hiddenCells, hiddenGlobs, maxDepth } = view;
    const { x: xUm, y: yUm } = middleOf(box);
    const acrossUm = orientation % 2 ? box.y1 - box.y0 : box.x1 - box.x0;
    return {
      ...{ topCell, orientation, whole, boxUm: box, xUm, yUm, maxDepth },
      umPerCssPx: Number((acrossUm / widthPx).toPrecision(10)),
      layers: visible?.layers.map(({ layer, datatype }) => `${layer}/${datatype}`),
      hidden: [...hiddenCells, ...hiddenGlobs],
    };
  }

  /** Does something that changes the view, and waits for it to come to rest. */
  async move(action: () => Promise<unknown>): Promise<SeenView> {
    // The scale is left out: it changes with the canvas's width, a moment before the kept view does.
    const kept = async () => ({ ...(await this.view()), umPerCssPx: undefined });
    const before = await kept();
    await action();
    await eventually(async () => expect(await kept()).not.toEqual(before));
    return this.view();
  }

  /** As `move`, and waits for the picture to be sharp. */
  async change(action: () => Promise<unknown>): Promise<SeenView> {
    await this.move(action);
    await this.awaitStatus("Sharp");
    return this.view();
  }

  async drag(from: Point, by: Point, steps = 4): Promise<void> {
    await this.page.moveMouse(from);
    await this.page.setMouseButton(true);
    for (let step = 1; step <= steps; step++) {
      const along = (start: number, length: number) => Math.round(start + (length * step) / steps);
      await this.page.moveMouse({ x: along(from.x, by.x), y: along(from.y, by.y) });
    }
    await rest(REST_BEFORE_LIFTING_MS);
    await this.page.setMouseButton(false);
  }

  /** The statistics overlay's rows. */
  async statistics(): Promise<Record<string, string | undefined>> {
    await this.page.press("s");
    await this.awaitText(".statistics", /Round trip[\d.]+ ms/);
    const [names, values] = [await this.texts(".statistics dt"), await this.texts(".statistics dd")];
    await this.page.press("s");
    return Object.fromEntries(names.map((name, row) => [name, values[row]]));
  }

  /** What is on the glass where the canvas is, without the controls that float over it. */
  async picture(): Promise<PNG> {
    const setOverlays = (opacity: string) =>
      this.page.evaluate(async (value) => {
        for (const { style } of document.querySelectorAll<HTMLElement>(".overlays, .overlay-canvas"))
          style.opacity = value;
        await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        return devicePixelRatio;
      }, opacity);
    const ratio = await setOverlays("0");
    const screen = PNG.sync.read(await this.page.screenshot());
    await setOverlays("");
    const { x, y, width, height } = await this.box(".picture canvas");
    return crop(screen, { x: x * ratio, y: y * ratio, width: width * ratio, height: height * ratio });
  }

  /** What `diecast render` draws for the view. It cannot turn, so that is done here. */
  async reference(server: Server, ...options: string[]): Promise<PNG> {
    const { boxUm, orientation: turns, topCell } = await this.view();
    const ratio = await this.page.evaluate(() => devicePixelRatio);
    const canvas = await this.box(".picture canvas");
    const [width, height] = turns % 2 ? [canvas.height, canvas.width] : [canvas.width, canvas.height];
    const box = [boxUm.x0, boxUm.y0, boxUm.x1, boxUm.y1].join(",");
    const size = `${width * ratio}x${height * ratio}`;
    const ground = await this.page.evaluate(() => document.querySelector<HTMLElement>(".stage")?.dataset.ground ?? "");
    const theme = options.includes("--theme") ? [] : ["--theme", ground];
    let image = await server.render(`--box=${box}`, "--size", size, "--top", topCell, ...theme, ...options);
    for (let turn = 0; turn < turns; turn++) image = turnedAnticlockwise(image);
    return image;
  }

  async expectExactPicture(server: Server, ...options: string[]): Promise<void> {
    await this.awaitStatus("Sharp");
    expectSamePicture(await this.picture(), await this.reference(server, ...options));
  }
}
