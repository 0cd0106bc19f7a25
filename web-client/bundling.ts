// Vite plugins that keep out of the client what it does not use, and give both pages one head.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Plugin } from "vite";

const require = createRequire(import.meta.url);
const here = (path: string) => new URL(path, import.meta.url);

/**
 * Writes src/generated/inter.woff2: Inter's Latin letters in the weights from 400 to 700. Its contextual forms stay out,
 * since they would show the cell "sram_1024x32" with a multiplication sign and "a->b" with an arrow.
 */
export const trimmedFont: Plugin = {
  name: "trimmed-font",
  async buildStart() {
    const subsetFont = require("subset-font") as (font: Buffer, text: string, options: object) => Promise<Buffer>;
    const whole = readFileSync(require.resolve("@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"));
    const characters = String.fromCodePoint(...Array(0x2300).keys(), 0xfffd);
    const options = { variationAxes: { wght: { min: 400, max: 700 } }, keepFeatures: ["kern", "tnum"] };
    mkdirSync(here("src/generated"), { recursive: true });
    writeFileSync(here("src/generated/inter.woff2"), await subsetFont(whole, characters, options));
  },
};

/** Each stroke of an icon has a random key, which does not compress. An icon's strokes never change, and need none. */
export const keylessIcons: Plugin = {
  name: "keyless-icons",
  transform: (code, id) => (id.includes("/lucide-preact/dist/esm/icons/") ? code.replace(/\bkey: "\w+"/g, "") : null),
};

export const sharedHead: Plugin = {
  name: "shared-head",
  transformIndexHtml: {
    order: "pre",
    handler: (page) => page.replace("<!-- head.html -->", readFileSync(here("head.html"), "utf8").trim()),
  },
};
