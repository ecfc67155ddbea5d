// Makes a minified production build of each app in this folder, in dist/<app>/. Run it in a copy of the folder.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import linker from "@angular/compiler-cli/linker/babel";
import { transformAsync } from "@babel/core";
import solid from "babel-preset-solid";
import { build } from "esbuild";
import { compile } from "svelte/compiler";
import { compile as compileSvelte4 } from "svelte4/compiler";
import { compileScript, parse } from "vue/compiler-sfc";

const UNBUNDLED = "es-modules";

const compiler = (filter, transform) => ({
  name: String(filter),
  setup: (bundler) =>
    bundler.onLoad({ filter }, async ({ path }) => ({ contents: await transform(await readFile(path, "utf8"), path) })),
});

const linked = new Map();

// Angular's libraries are published half compiled.
async function link(source, filename) {
  if (!source.includes("ɵɵngDeclare")) return source;
  if (!linked.has(filename)) linked.set(filename, transformAsync(source, { filename, plugins: [linker], compact: true }));
  return (await linked.get(filename)).code;
}

const options = {
  minify: true,
  format: "esm",
  target: "es2022",
  jsx: "automatic",
  logLevel: "error",
  conditions: ["module", "production"],
  define: {
    "process.env.NODE_ENV": '"production"',
    ngDevMode: "false",
    ngJitMode: "false",
    ngServerMode: "false",
    __VUE_OPTIONS_API__: "true",
    __VUE_PROD_DEVTOOLS__: "false",
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
  },
  plugins: [
    compiler(/\/svelte4[^/]*\/\w+\.svelte$/, (source, filename) => compileSvelte4(source, { filename }).js.code),
    compiler(/\/solid[^/]*\/main\.jsx$/, async (source, filename) => (await transformAsync(source, { filename, presets: [solid] })).code),
    compiler(/\.svelte$/, (source, filename) => compile(source, { filename }).js.code),
    compiler(/\.vue$/, (source, id) => compileScript(parse(source).descriptor, { id, isProd: true, inlineTemplate: true }).content),
    compiler(/fesm2022.*\.mjs$/, link),
  ],
};

const page = (title) =>
  `<!doctype html><meta charset="utf-8"><title>${title}</title><div id="app"></div><script type="module" src="main.js"></script>`;

execFileSync("node_modules/.bin/ngc", { stdio: "inherit" });

const folders = (await readdir(".", { withFileTypes: true })).filter((entry) => entry.isDirectory());
for (const app of folders.map((folder) => folder.name).filter((name) => !["dist", "node_modules", "servers"].includes(name))) {
  const files = await readdir(app);
  const entries = files.filter((file) => app === UNBUNDLED || /^main\.jsx?$/.test(file));
  const bundling = app === UNBUNDLED ? {} : { bundle: true, splitting: true };
  if (app.startsWith("svelte4")) bundling.alias = { svelte: "svelte4" };
  await build({ ...options, ...bundling, entryPoints: entries.map((file) => `${app}/${file}`), outdir: `dist/${app}` });
  if (!existsSync(`${app}/index.html`)) await writeFile(`dist/${app}/index.html`, page(app));
  for (const file of files.filter((name) => name.endsWith(".html"))) {
    await writeFile(`dist/${app}/${file}`, await readFile(`${app}/${file}`));
  }
}
