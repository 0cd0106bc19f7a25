// Someone at the page, who prints a line for each thing timed: see `Rows.read` in jobs.py. No wait has a limit here,
// since that side has one.
import { writeSync } from "node:fs";

const nowS = () => Number(process.hrtime.bigint()) / 1e9;

/** Runs in the page, and counts in `window.seen` what leaves no trace in the document. */
function countWhatIsShown() {
  const seen = (window.seen = { pictures: 0, sharpenings: 0, texts: 0, files: 0 });
  const watch = (owner, name, note) => {
    const original = owner[name];
    owner[name] = function (...values) {
      note(values);
      return original.apply(this, values);
    };
  };
  let isNew = false;
  const noteImage = (values) =>
    (isNew ||= values.some((one) => one instanceof ImageBitmap || one instanceof VideoFrame));
  for (const name of ["texImage2D", "texSubImage2D"]) watch(WebGL2RenderingContext.prototype, name, noteImage);
  const countNew = () => {
    seen.pictures += isNew;
    isNew = false;
  };
  watch(WebGL2RenderingContext.prototype, "drawArrays", countNew);
  // Without a GPU, pictures are held in canvases off the screen.
  watch(OffscreenCanvasRenderingContext2D.prototype, "drawImage", noteImage);
  for (const name of ["drawImage", "createPattern"]) {
    watch(CanvasRenderingContext2D.prototype, name, ([source]) => source instanceof OffscreenCanvas && countNew());
  }
  watch(CanvasRenderingContext2D.prototype, "fillText", () => seen.texts++);
  HTMLAnchorElement.prototype.click = () => seen.files++;
  new MutationObserver((changes) => {
    seen.sharpenings += changes.some(({ target }) => target.matches(".status[data-state=sharp]"));
  }).observe(document, { subtree: true, attributeFilter: ["data-state"] });
  if (location.protocol === "http:") localStorage.setItem("diecast.name.1", "designer");
}

export class Visitor {
  static async enter(browser) {
    const tab = await browser.newPage();
    tab.setDefaultTimeout(0);
    await tab.evaluateOnNewDocument(countWhatIsShown);
    return Object.assign(new Visitor(), { tab, keys: tab.keyboard, mouse: tab.mouse });
  }

  async time(title, work, startS = nowS()) {
    writeSync(1, `${title}\t${startS}\t`);
    await work();
    writeSync(1, `${1000 * (nowS() - startS)}\n`);
  }

  until(condition, ...values) {
    return this.tab.waitForFunction(condition, { polling: 5 }, ...values);
  }

  /** Waits for an element whose text has a match of `pattern`. */
  see(selector, pattern = "") {
    const find = (wanted, text) => [...document.querySelectorAll(wanted)].find((e) => e.textContent.match(text));
    return this.until(find, selector, pattern);
  }

  lose(selector) {
    return this.until((wanted) => !document.querySelector(wanted), selector);
  }

  sharp() {
    return this.see(".status[data-state=sharp]");
  }

  /** One after another, each spelt as in the page's commands: "z", "V" or "Ctrl+p". */
  async type(...keys) {
    for (const key of keys) {
      const modifier = key.startsWith("Ctrl+") ? "Control" : /[A-Z]/.test(key) && key.length === 1 && "Shift";
      if (modifier) await this.keys.down(modifier);
      await this.keys.press(key.replace("Ctrl+", ""));
      if (modifier) await this.keys.up(modifier);
    }
  }

  async press(label) {
    await (await this.see("button", label)).evaluate((button) => button.click());
  }

  /** Times from `action` until a count of `window.seen` has risen. */
  async timeUntilMore(title, count, action) {
    const before = await this.tab.evaluate((name) => seen[name], count);
    await this.time(title, async () => {
      await action();
      await this.until((name, least) => seen[name] > least, count, before);
    });
  }

  /** Opens a view anew, with nothing left of the job before, and gives the middle of the picture. */
  async visit(link, boxUm) {
    await this.leave();
    await this.tab.goto(`${link}&box=${boxUm.map((um) => um.toFixed(3))}`);
    await this.sharp();
    const { x, y, width, height } = await (await this.see(".picture canvas")).boundingBox();
    return [x + width / 2, y + height / 2];
  }

  async leave() {
    await this.tab.evaluate(() => {
      const forget = () => [sessionStorage, localStorage].forEach((storage) => storage.clear());
      if (location.protocol === "http:") addEventListener("pagehide", forget);
    });
    await this.tab.goto("about:blank");
  }
}
