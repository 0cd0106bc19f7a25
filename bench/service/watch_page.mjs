// usage: node watch_page.mjs LINK FIELD
// Opens the link in Chromium and zooms in. Then, each time that a new connection has made the picture sharp, prints the
// seconds on the monotonic clock and the view. FIELD is the number of `complete` in `ServerMessage`.
import { launchChromium } from "../chromium.mjs";

const [link, field] = process.argv.slice(2);

const browser = await launchChromium(800, 500);
const tab = await browser.newPage();
await tab.evaluateOnNewDocument((wanted) => {
  window.completedSockets = new Set();
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => {
        if (new Uint8Array(data)[0] >> 3 === wanted) window.completedSockets.add(this);
      });
    }
  };
  window.keptView = () => {
    const kept = sessionStorage[Object.keys(sessionStorage).find((key) => key.startsWith("diecast.view"))];
    return kept && JSON.parse(kept).text;
  };
}, Number(field));

const until = (condition, value) => tab.waitForFunction(condition, { polling: 20, timeout: 0 }, value);
const sharpAfter = (sockets) =>
  until(
    (count) => completedSockets.size > count && document.querySelector(".status")?.textContent === "Sharp",
    sockets,
  );

await tab.goto(link);
await sharpAfter(0);
const whole = await (await until(() => keptView())).jsonValue();
await tab.keyboard.press("z");
await until((before) => keptView() !== before, whole);

for (let sockets = 0; ; sockets = await tab.evaluate(() => completedSockets.size)) {
  await sharpAfter(sockets);
  const seconds = Number(process.hrtime.bigint()) / 1e9;
  console.log(seconds, encodeURIComponent(await tab.evaluate(() => keptView())));
}
