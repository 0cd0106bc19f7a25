import { defineConfig } from "vite";
import { fetchedAtOnce, keylessIcons, sharedHead, trimmedFont } from "./bundling";

export default defineConfig({
  // Relative addresses let a reverse proxy serve the page under any path.
  base: "./",
  plugins: [trimmedFont, keylessIcons, sharedHead, fetchedAtOnce],
  build: {
    target: ["es2022", "safari16"],
    emptyOutDir: true,
    assetsInlineLimit: 0, // The content security policy allows no data: addresses.
    modulePreload: { polyfill: false }, // What both pages share is fetched beside the page's own script.
    rollupOptions: { input: ["index.html", "library.html"] },
    reportCompressedSize: false,
  },
});
