import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["src/**/*.spec.ts"] } },
      {
        test: {
          name: "browser",
          include: ["e2e/**/*.spec.ts"],
          // Each file starts a server, a mongod and a browser.
          fileParallelism: false,
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
    ],
  },
});
