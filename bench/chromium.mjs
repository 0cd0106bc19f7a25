import { createRequire } from "node:module";

const puppeteer = createRequire(new URL("../web-client/", import.meta.url))("puppeteer-core");

/** Headless, and able to reach only the loopback address. */
export const launchChromium = (width, height) =>
  puppeteer.launch({
    executablePath: "/usr/bin/chromium",
    defaultViewport: { width, height },
    pipe: true,
    args: [
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--disable-component-update",
      "--enable-unsafe-swiftshader",
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ],
  });
