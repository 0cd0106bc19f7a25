import { defineConfig } from "vitest/config";

const setupFiles = ["tests/end_with_parent.ts"];

export default defineConfig({
  test: {
    fileParallelism: false,
    projects: [
      { test: { name: "unit", setupFiles, include: ["tests/unit/**/*.test.ts"], testTimeout: 120_000 } },
      {
        test: {
          name: "browser",
          setupFiles,
          include: ["tests/browser/**/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
