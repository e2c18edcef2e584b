import { defineConfig } from "vite";
import solid from "vite-plugin-solid";

export default defineConfig({
  plugins: [solid()],
  worker: { format: "es" },
  build: {
    // The first with `light-dark()`, which the theme setting needs as it is written.
    target: ["chrome123", "firefox120", "safari17.5"],
    // The host's content security policy allows no font from a `data:` address.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // The largest chunks are grammars, which only the highlighter's worker loads.
    chunkSizeWarningLimit: 1000,
  },
});
