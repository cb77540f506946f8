// Opens the review page on a run whose suites have been applied, moved and removed since.
//   node review_again.js ADDRESS

import assert from "node:assert/strict";
import { withPage } from "./open.js";

await withPage(async (page) => {
  await page.goto(process.argv[2]);

  await page.locator(".suite, .empty").waitFor();
  await page.locator(".busy").waitFor({ state: "detached", timeout: 120_000 });

  assert.deepEqual(await page.locator(".notice").allTextContents(), []);
});
