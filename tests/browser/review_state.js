// What the review page must not lose, ignore or misunderstand. `tests/end_to_end/review.rs` sets it
// up with a run on a class path, for a.Ledger, b.Ledger and a.Tax.
//   node review_state.js ADDRESS TEST_FOLDER

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { withPage } from "./open.js";

const [address, folder] = process.argv.slice(2);
const ENDLESS = "@Test void spins() { int turns = 0; while (Tax.of(1) < 99) { turns++; } }";

/** @param {string} name */
const read = (name) => readFileSync(`${folder}/${name}.java`, "utf8");
/** @param {string} name */
const exists = (name) => existsSync(`${folder}/${name}.java`);
/** @param {string} name */
const passing = (name) => `@Test\nvoid ${name}() {\n  assertEquals(0, Tax.of(0));\n}`;

await withPage(async (page) => {
  page.context().setDefaultTimeout(120_000);
  /** @param {string | RegExp} name */
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  /** @param {string | RegExp} text */
  const see = (text) => page.getByText(text).first().waitFor();
  /** @param {RegExp} entry @param {string} heading */
  const open = async (entry, heading) => {
    await press(entry);
    await page.getByRole("heading", { name: heading }).waitFor();
  };
  const openTax = () => open(/^Tax /, "a.Tax");
  /** @param {string} text */
  const preview = async (text) => {
    await page.getByLabel("What to test").fill(text);
    await press("Preview");
  };
  const [card, file] = [page.locator(".test").first(), page.getByLabel("File")];
  /** @param {string} code */
  const edit = async (code) => {
    if (await card.getByLabel("Code").isHidden())
      await card.getByRole("button", { name: "Edit" }).click();
    await card.getByLabel("Code").fill(code);
  };
  /** @param {string} name @param {() => Promise<unknown>} steps */
  const check = (name, steps) =>
    steps().catch(async (cause) => {
      throw new Error(`${name}\n${await page.locator("main").innerText()}`, { cause });
    });
  await page.goto(address);

  await check("two classes with one simple name can be told apart", async () => {
    await open(/^Ledger \(b\) /, "b.Ledger");
    await open(/^Ledger \(a\) /, "a.Ledger");
  });

  await check("what is typed outlasts a switch of suite and a reload", async () => {
    await openTax();
    await edit("@Test void half(");
    await file.fill("TaxT");
    await open(/^Ledger \(a\) /, "a.Ledger");
    await openTax();
    assert.equal(await file.inputValue(), "TaxT");
    await see("@Test void half(");
    await edit(passing("mine"));
    await file.fill("TaxTest");
    await page.reload();
    await see("void mine()");
    assert.equal(await file.inputValue(), "TaxTest");
  });

  await check("a rerun that never ends can be cancelled", async () => {
    await edit(ENDLESS);
    await press("Rerun");
    // By then the worker has started, and the test is looping.
    await page.waitForTimeout(3000);
    await press("Cancel");
    await see("It was cancelled");
    await card.getByText("not run yet").waitFor();
  });

  await check("a disabled test says so, in every tab", async () => {
    const other = await page.context().newPage();
    await other.goto(page.url());
    await other.getByText("not run yet").waitFor();
    await edit(`import org.junit.jupiter.api.Disabled;\n\n@Disabled\n${passing("off")}`);
    await press("Rerun");
    for (const tab of [page, other]) {
      await tab.locator(".badge", { hasText: "disabled" }).waitFor();
      assert.equal(await tab.locator(".badge", { hasText: "passes" }).count(), 0);
    }
    await other.close();
  });

  await check("an edit is applied though its editor was closed", async () => {
    await edit(passing("closedUnrun"));
    await card.getByRole("button", { name: "Close" }).click();
    await press(/^Apply \d+ tests$/);
    await see(/Added \d+ tests to .*TaxTest.java/);
    assert.match(read("a/TaxTest"), /void byHand\(\)[^]*void closedUnrun\(\)/);
  });

  await check("applying again leaves the chosen tests once", async () => {
    const count = () => read("a/TaxTest").split("@Test").length;
    const before = count();
    await edit(passing("renamed"));
    await page.getByRole("checkbox", { name: /throwsIllegalArgument/ }).uncheck();
    await press(`Apply ${before - 3} tests`);
    await see(`Added ${before - 3} tests to`);
    assert.equal(count(), before - 1);
    assert.doesNotMatch(read("a/TaxTest"), /closedUnrun|throwsIllegalArgument|assertThrows/);
  });

  await check("a class can be left out in several ways", async () => {
    const ways = ["everything but", "all other than", "all apart from", "don't test"];
    for (const way of ways) {
      await preview(`${way} Tax`);
      await see("2 classes");
      const subjects = await page.locator(".subjects > *").allTextContents();
      assert.deepEqual(subjects, ["a.Ledger", "b.Ledger"], way);
    }
  });

  await check("a request that is not understood, or only partly, says so", async () => {
    for (const text of ["help", "please"]) {
      await preview(text);
      await see("Not understood");
    }
    await preview("Tax sideways");
    await see(/Only partly understood.*sideways/);
  });

  await check("a request keeps other classes' work, and the source", async () => {
    await open(/^Ledger \(a\) /, "a.Ledger");
    await file.fill("BooksTest");
    await preview("a.Ledger");
    await see("This replaces your unapplied work on a.Ledger");
    await preview("Tax with 1,000 evaluations");
    await press("Run");
    await page.getByRole("heading", { name: "a.Tax" }).waitFor();
    await page.locator(".source", { hasText: "static int of(int price)" }).waitFor();
    await open(/^Ledger \(a\) /, "a.Ledger");
    assert.equal(await file.inputValue(), "BooksTest");
  });

  await check("applying all suites honours or names each decision", async () => {
    await open(/^Ledger \(b\) /, "b.Ledger");
    await press("Discard all");
    await openTax();
    await edit("@Test void half(");
    await press("Apply 3 suites");
    await see(/^Tax: nothing was written[^]*does not compile/);
    await see(/^Ledger \(a\): Wrote \d+ tests to .*BooksTest.java/);
    await see(/^Ledger \(b\): Removed /);
    const files = ["a/BooksTest", "a/LedgerGeneratedTest", "b/LedgerGeneratedTest"];
    assert.deepEqual(files.map(exists), [true, false, false]);
    await edit(passing("unrun"));
    await press("Apply 1 suite");
    await see(/^Tax: Wrote/);
    assert.match(read("a/TaxGeneratedTest"), /void unrun\(\)/);
  });
});
