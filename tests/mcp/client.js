// Uses `testsmith mcp` as a coding agent would, in the current folder: a copy of the shop fixture.
//   node client.js TESTSMITH

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const DISCOUNT = "shop.pricing.Discount";
const SOURCE = "pricing/src/main/java/shop/pricing/Discount.java";
const SUITE = "pricing/src/test/java/shop/pricing/DiscountGeneratedTest.java";

const client = new Client({ name: "test", version: "1" });
await client.connect(
  new StdioClientTransport({
    command: process.argv[2],
    args: ["mcp", "--evaluations", "2000", "--jobs", "1"],
    env: /** @type {Record<string, string>} */ (process.env),
  }),
);

/**
 * The client checks each result against the tool's schema.
 * @param {string} name
 * @param {Record<string, unknown>} input
 * @param {import("@modelcontextprotocol/sdk/shared/protocol.js").RequestOptions} options
 * @returns {Promise<any>}
 */
async function call(name, input, options = {}) {
  const patient = { timeout: 600_000, ...options };
  const result = await client.callTool({ name, arguments: input }, undefined, patient);
  if (result.isError) throw new Error(JSON.stringify(result.content));
  return result.structuredContent;
}

function changedFiles() {
  return execFileSync("git", ["status", "--porcelain", "--untracked-files=all"]).toString();
}

try {
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((it) => [it.name, it.annotations?.readOnlyHint]),
    [
      ["generate", false],
      ["compare", true],
      ["explain", true],
    ],
  );
  await assert.rejects(call("generate", {}), /give classes or changed_since/);
  await assert.rejects(call("generate", { class: DISCOUNT }), /unknown field `class`/);
  await assert.rejects(call("explain", { class: DISCOUNT }), /call generate for it first/);

  const abort = new AbortController();
  const cancelled = call(
    "generate",
    { classes: [DISCOUNT], seconds: 3600, write: true },
    { signal: abort.signal, onprogress: () => abort.abort() },
  );
  await assert.rejects(cancelled, /abort/i);

  /** @type {number[]} */
  const progress = [];
  const preview = await call(
    "generate",
    { classes: [DISCOUNT], include_source: true },
    { onprogress: (it) => progress.push(it.progress) },
  );
  const [summary] = preview.classes.items;
  assert.deepEqual([summary.branches_covered, summary.branches, preview.written], [6, 6, false]);
  assert.equal(preview.files.items[0].path, SUITE);
  assert.ok(progress.length > 1 && progress.every((it, at) => at === 0 || it > progress[at - 1]));
  assert.equal(changedFiles(), "");
  assert.equal((await call("explain", { class: DISCOUNT })).uncovered_branches.total, 0);

  await call("generate", { classes: [DISCOUNT], write: true });
  assert.equal(readFileSync(SUITE, "utf8"), preview.files.items[0].source);

  writeFileSync(SOURCE, readFileSync(SOURCE, "utf8").replace("15", "16"));
  const before = changedFiles();
  const { differences } = await call("compare", { classes: [DISCOUNT] });
  assert.match(differences.items[0].test, /assertEquals\(15, Discount\.percent\(/);
  assert.match(differences.items[0].failure, /expected: <15> but was: <16>/);
  assert.equal(changedFiles(), before);
} finally {
  await client.close();
}
