// Starts headless Chromium for the scripts that `tests/end_to_end/browser.rs` runs.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

/**
 * Gives `drive` a page, and fails if the page logs or throws an error.
 * @param {(page: import("playwright-core").Page) => Promise<void>} drive
 */
export async function withPage(drive) {
  const browser = await chromium.launch({
    executablePath: process.env.TESTSMITH_TEST_CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    const page = await (await browser.newContext()).newPage();
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    // An error in the page is the likeliest cause of a step that failed.
    await drive(page).finally(() => assert.deepEqual(errors, []));
  } finally {
    await browser.close();
  }
}
