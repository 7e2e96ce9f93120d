// Bundles entry.js, and writes the licence of each package in the bundle beside it: `npm install && npm run build`.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const vendor = "../static/vendor";
const { metafile } = await build({
  entryPoints: ["entry.js"],
  outfile: `${vendor}/codemirror.js`,
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  banner: { js: "// CodeMirror 6, built by kg/web/editor/build.js. See codemirror-licences.txt." },
});
const folders = Object.keys(metafile.inputs).map((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const licences = [...new Set(folders.filter(Boolean))].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${vendor}/codemirror-licences.txt`, licences.join("\n---\n\n"));
