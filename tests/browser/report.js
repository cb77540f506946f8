// Reads the HTML report of `lab.Quoted` as a person would.
//   node report.js REPORT.html TEST_NAME

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { withPage } from "./open.js";

const [file, oddName] = process.argv.slice(2);

await withPage(async (page) => {
  /** @type {string[]} */
  const requests = [];
  page.on("request", (it) => requests.push(it.url()));
  await page.goto(pathToFileURL(file).href);

  /** @param {string} name */
  const openTab = async (name) => {
    await page.locator("nav a", { hasText: name }).click();
    await page.locator("nav a[aria-current]", { hasText: name }).waitFor();
  };
  /** @param {string} code */
  const openLine = async (code) => {
    const line = page.locator("details", { has: page.locator(".text", { hasText: code }) });
    await line.locator("summary").click();
    return `${await line.locator("summary").getAttribute("class")}\n${await line.innerText()}`;
  };
  const names = () => page.locator("tbody td:first-child a").allInnerTexts();

  assert.deepEqual(await names(), ["Quoted", "Vault"]);
  await page.getByRole("button", { name: "Branches" }).click();
  assert.deepEqual(await names(), ["Vault", "Quoted"]);
  await page.getByRole("button", { name: "Branches" }).click();
  assert.deepEqual(await names(), ["Quoted", "Vault"]);
  await page.getByRole("searchbox").fill("QUOT");
  assert.deepEqual(await names(), ["Quoted"]);

  await openTab("Findings");
  const worst = await page.locator("article").first().innerText();
  assert.match(
    worst,
    /^medium\s+failed assertion in Quoted\.除[^]*<\/script> "ноль" 零[^]*void reproducer/,
  );
  await page.locator("article a").first().click();
  assert.match(
    await page.locator("details[open]").innerText(),
    /throw new AssertionError[^]*1 finding/,
  );

  const comment = `</script><!-- <img src=x onerror="alert('x')"> &amp; 你好 שלום`;
  assert.ok((await page.locator(".source").innerText()).includes(comment));
  assert.match(await openLine("return 1;"), /missed[^]*Not run\s+no caller that a test can reach/);
  assert.match(await openLine("number * 2"), /partly[^]*1 branch not taken\s+reached/);
  assert.match(await openLine("divisor > 5"), /covered[^]*surviving mutant[^]*Run by \d+ tests/);
  assert.match(await openLine("return 0;"), /Run by 1 test\s+größe_\w+_returnsZero/);

  const shared = await page.context().newPage();
  await shared.goto(page.url());
  assert.match(await shared.locator("details[open] .chosen").innerText(), /return 0;/);
  await shared.close();

  await page.getByRole("link", { name: /^größe_\w+_returnsZero/ }).click();
  assert.match(
    await page.locator("article.chosen").innerText(),
    /^passed[^]*Calls größe[^]*It alone runs line 9\b/,
  );
  assert.ok((await page.locator("article h3").allInnerTexts()).includes(oddName));
  assert.ok((await page.locator("main").innerText()).includes(String.raw`"</script><b>\"'"`));
  await page.locator("article.chosen a").click();
  await page.locator(".marked").first().waitFor();
  assert.deepEqual(await page.locator(".marked .number").allInnerTexts(), ["4", "6", "9"]);

  await openTab("Over time");
  assert.match(await page.locator("main").innerText(), /had covered \d+\/8 branches/);
  await page.setViewportSize({ width: 700, height: 640 });
  await page.waitForFunction(() => {
    const chart = /** @type {SVGSVGElement} */ (document.querySelector("svg.chart"));
    return Math.abs(chart.viewBox.baseVal.width - chart.getBoundingClientRect().width) < 10;
  });
  await openTab("Call graph");
  assert.equal(await page.locator(".edge").count(), 1);
  assert.match((await page.locator(".node.found").textContent()) ?? "", /除\(int\)/);
  await page.locator(".node.heat-1", { hasText: "Sums.дважды(int)" }).click();
  assert.match(await page.locator("details[open]").innerText(), /number \* 2/);

  await page.setViewportSize({ width: 360, height: 640 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.equal(await page.locator("main :is(img, script)").count(), 0);
  assert.deepEqual(requests, [pathToFileURL(file).href]);
});
