import { PNG } from "pngjs";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { REMOTE_HOST } from "./support/page";
import { BLANK, crop, expectSamePicture, expectSameView } from "./support/pictures";
import { eventually } from "./support/process";
import { openChromium, openFirefox } from "./support/puppeteer_page";
import { Server } from "./support/server";
import { User } from "./support/user";
import { openWebKit } from "./support/webkit_page";

const BROWSERS = { Chromium: openChromium, Firefox: openFirefox, WebKit: openWebKit };
const MIDDLE = { x: 320, y: 200 };
/** More than a pixel of the smallest frames that the server sends. */
const COARSE_CSS_PX = 12;

let plain: Server;
let secure: Server;
beforeAll(async () => {
  plain = await Server.start();
  secure = await Server.start("--tls");
});
afterAll(async () => {
  await plain.close();
  await secure.close();
});

/**
 * Makes the canvas `blank` wherever no picture reaches. `onlyFrames` leaves out the backdrop and the lossless pieces,
 * which would hide a missing frame; frames alone have repeating textures, or on a 2D canvas patterns.
 */
function watchDrawing([red = 0, green = 0, blue = 0]: number[], onlyFrames: boolean): void {
  const canvas = document.querySelector<HTMLCanvasElement>(".picture canvas");
  const flat = canvas?.getContext("2d");
  if (flat) {
    const real = CanvasRenderingContext2D.prototype;
    flat.fillRect = (...args) => {
      flat.fillStyle = `rgb(${red} ${green} ${blue})`;
      real.fillRect.apply(flat, args);
    };
    flat.drawImage = onlyFrames ? () => undefined : real.drawImage.bind(flat);
    return;
  }
  const real = WebGL2RenderingContext.prototype;
  const gl = canvas?.getContext("webgl2");
  if (!gl) throw new Error("There is no canvas");
  gl.clearColor = () => real.clearColor.call(gl, red / 255, green / 255, blue / 255, 1);
  gl.drawArrays = (...args) => {
    const isFrame = gl.getTexParameter(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S) === gl.REPEAT;
    if (isFrame || !onlyFrames) real.drawArrays.apply(gl, args);
  };
}

describe.each(Object.entries(BROWSERS))("%s", (name, openBrowser) => {
  // Now and then a whole WebKitGTK process never shows the layout, for a reason not yet found. It gets one more try.
  describe.each([1, 2])("at pixel ratio %i", { retry: name === "WebKit" ? 1 : 0 }, (ratio) => {
    let user: User;
    beforeAll(async () => {
      user = new User(await openBrowser(ratio));
    });
    beforeEach(async ({ task }) => {
      if (!task.result?.retryCount) return;
      await user.page.close();
      user = new User(await openBrowser(ratio));
    });
    afterAll(() => user.page.close());

    const zoomIn = () => user.change(() => user.page.press("z"));
    // WebKitGTK, unlike the others, offers its decoder to a page that is not secure.
    const overPlainHttp = name === "WebKit" ? /^(H\.264|Images)/ : /^Images$/;
    const routes = [
      ratio === 1
        ? { route: "loopback", server: () => plain, host: "127.0.0.1", decoder: /^H\.264/ }
        : { route: "TLS", server: () => secure, host: REMOTE_HOST, decoder: /^H\.264/ },
      { route: "plain HTTP under another name", server: () => plain, host: REMOTE_HOST, decoder: overPlainHttp },
    ];

    test.each(routes)("shows a drag's last frame, then the exact picture, over $route", async (route) => {
      const server = route.server();
      await user.open(server.link(route.host));
      expect(await user.page.evaluate(() => devicePixelRatio)).toBe(ratio);
      const before = await zoomIn();

      await user.page.evaluate(watchDrawing, BLANK, true);
      const after = await user.change(() => user.drag(MIDDLE, { x: -183, y: 77 }, 3));
      expect((after.xUm - before.xUm) / before.umPerCssPx).toBeCloseTo(183);
      expect((after.yUm - before.yUm) / before.umPerCssPx).toBeCloseTo(77);
      expectSameView(await user.picture(), await user.reference(server), COARSE_CSS_PX * ratio);

      await user.page.evaluate(watchDrawing, BLANK, false);
      await user.change(() => user.page.turnWheel({ x: 200, y: 150 }, -120));
      await user.expectExactPicture(server);
      expect((await user.statistics()).Decoder).toMatch(route.decoder);
    });

    if (ratio !== 1) return;

    test("moves the picture before any reply arrives, and leaves no blank edge", async () => {
      await user.open(plain.link());
      await zoomIn();
      const before = await user.picture();
      const shift = 150;

      await user.page.evaluate(watchDrawing, BLANK, false);
      plain.relay.hold();
      try {
        await user.move(() => user.drag(MIDDLE, { x: shift, y: 0 }));
        const moved = await user.picture();
        expect(await user.texts(".status")).not.toEqual(["Sharp"]);
        const kept = { x: 0, y: 0, width: before.width - shift, height: before.height };
        expectSamePicture(crop(moved, { ...kept, x: shift }), crop(before, kept));
        const exposed = { ...kept, width: shift - 2 * COARSE_CSS_PX };
        expectSameView(crop(moved, exposed), crop(await user.reference(plain), exposed), COARSE_CSS_PX);
        expectSameView(moved, await user.reference(plain), 1);
      } finally {
        plain.relay.release();
      }
      await user.expectExactPicture(plain);
    });

    test("draws the other side of a comparison exactly", async () => {
      await user.open(`${plain.link()}&compare=self&compare-mode=swipe`);
      await user.awaitText(".compare-bar", "A left, B right");
      const reference = await user.reference(plain);
      const left = { x: 0, y: 0, width: Math.round(reference.width / 3), height: reference.height };
      await eventually(async () => {
        const drawn = await user.page.evaluate(
          () => document.querySelector<HTMLCanvasElement>(".overlay-canvas")?.toDataURL().split(",")[1] ?? "",
        );
        expectSamePicture(crop(PNG.sync.read(Buffer.from(drawn, "base64")), left), crop(reference, left));
      });
    });

    test("returns to its view and layers after a restart of the server, and after a reload", async () => {
      await user.open(plain.link());
      await user.change(() => user.page.press("l"));
      await user.change(() => user.click(".layer-row", "metal1"));
      await zoomIn();

      await plain.halt();
      let view;
      try {
        await user.awaitStatus("Offline");
        await user.awaitText(".banner", "Offline");
        view = await user.move(() => user.drag({ x: 150, y: 200 }, { x: 40, y: -30 }));
      } finally {
        await plain.resume();
      }
      await user.expectExactPicture(plain, "--layers", "1/0,3/0");
      expect(await user.view()).toEqual(view);

      await user.page.reload();
      await user.expectExactPicture(plain, "--layers", "1/0,3/0");
      await eventually(async () => expect(await user.view()).toEqual(view));
    });
  });
});
