import { expect, test } from "vitest";
import { chromiumSuite } from "./support/chromium_suite";
import { eventually } from "./support/process";

const suite = chromiumSuite();

test("a decoder that is promised but fails gives way to images", async () => {
  const { user, server } = suite;
  await suite.tab.evaluateOnNewDocument(() => {
    VideoDecoder.prototype.decode = () => {
      throw new DOMException("Broken for the test", "EncodingError");
    };
  });
  await user.open(server.link());
  await eventually(async () => expect(await user.statistics()).toMatchObject({ Decoder: "Images", Encoder: "jpeg" }));
  await user.change(() => user.page.press("z"));
  await user.expectExactPicture(server);
});

test("the picture comes back after WebGL loses its context", async () => {
  const { user, server, tab } = suite;
  await tab.evaluateOnNewDocument("WebGL2RenderingContext.prototype.getParameter = () => 'A real GPU'");
  await user.open(server.link());
  const loss = await tab.evaluateHandle(() => ({
    extension: document.querySelector("canvas")?.getContext("webgl2")?.getExtension("WEBGL_lose_context"),
  }));
  await loss.evaluate(({ extension }) => extension?.loseContext());
  await user.awaitStatus("Not yet sharp");
  await loss.evaluate(({ extension }) => extension?.restoreContext());
  await user.expectExactPicture(server);
});

test("a browser without WebGL shows the exact picture, and goes into 3D", async () => {
  const { user, server, tab } = suite;
  await tab.evaluateOnNewDocument(`{
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (...args) {
      return args[0] === "2d" ? getContext.apply(this, args) : null;
    };
  }`);
  await user.open(server.link());
  await user.expectExactPicture(server);
  await user.change(() => user.keys("Shift", "V"));
});

test("a page at rest has no timer and no animation frame waiting", async () => {
  const { user, server, tab } = suite;
  await suite.tab.evaluateOnNewDocument(() => {
    const waiting = new Set<string>();
    const functions = window as unknown as Record<string, (...args: unknown[]) => number>;
    for (const [set, clear] of [
      ["setTimeout", "clearTimeout"],
      ["setInterval", "clearInterval"],
      ["requestAnimationFrame", "cancelAnimationFrame"],
    ] as const) {
      const [realSet, realClear] = [functions[set], functions[clear]];
      functions[set] = (callback, delay) => {
        const id =
          realSet?.((time: number) => {
            if (set !== "setInterval") waiting.delete(`${set} ${id}`);
            (callback as (time: number) => void)(time);
          }, delay) ?? 0;
        waiting.add(`${set} ${id}`);
        return id;
      };
      functions[clear] = (id) => Number(waiting.delete(`${set} ${id as number}`)) + (realClear?.(id) ?? 0);
    }
    Object.assign(window, { waiting });
  });
  const waiting = () => tab.evaluate("[...waiting]");
  await user.open(server.link());
  await user.change(() => user.drag({ x: 300, y: 200 }, { x: 90, y: 0 }));
  await user.page.press("s");
  await eventually(async () => expect(await waiting()).toContainEqual(expect.stringContaining("setInterval")));
  await user.page.press("s");
  await eventually(async () => expect(await waiting()).toEqual([]));
});

test("a hidden tab frees its decoder, and carries on when it is shown", async () => {
  const { user, server, tab } = suite;
  await suite.tab.evaluateOnNewDocument(() => {
    const decoders: VideoDecoder[] = [];
    window.VideoDecoder = class extends VideoDecoder {
      constructor(init: VideoDecoderInit) {
        super(init);
        decoders.push(this);
      }
    };
    Object.assign(window, { decoders });
  });
  const open = () => tab.evaluate("decoders.filter(({ state }) => state !== 'closed').length");
  await user.open(server.link());
  await eventually(async () => expect(await open()).toBe(1));

  const other = await tab.browser().newPage();
  await eventually(async () => expect(await tab.evaluate(() => document.hidden)).toBe(true));
  await eventually(async () => expect(await open()).toBe(0));
  await other.close();
  await tab.bringToFront();

  await user.change(() => user.page.press("z"));
  await user.expectExactPicture(server);
  await eventually(async () => expect(await open()).toBe(1));
});
