// Checks a file against speedscope's schema, and prints each sample's weight and leaf.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { argv, stdout } from "node:process";

const [modules, path] = argv.slice(2);
const require = createRequire(join(resolve(modules), "index.js"));
const Ajv = require("ajv");
const ajv = new Ajv();
const file = JSON.parse(readFileSync(path, "utf8"));
if (!ajv.validate(require("speedscope/dist/release/file-format-schema.json"), file)) {
  throw new Error(ajv.errorsText());
}
for (const { samples, weights } of file.profiles) {
  if (samples.length !== weights.length) throw new Error("Samples and weights differ in number.");
  for (const [i, stack] of samples.entries()) {
    stdout.write(`${weights[i]} ${encodeURIComponent(file.shared.frames[stack.at(-1)].name)}\n`);
  }
}
