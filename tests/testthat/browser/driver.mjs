// Drives headless Chromium for helper-browser.R. Each line of input is a command and its arguments
// as JSON, and gets one line of JSON in reply. Usage: node driver.mjs NODE_MODULES CHROMIUM
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [modules, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(import.meta.url)(join(modules, "playwright-core"));
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});

const BOX_PX = 18;
let page;
// The page itself, or one that is embedded in it.
let frame;
let problems = [];

async function settle() {
  await frame.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

// The point at a share of a canvas's width, in the middle of a row.
async function pointIn(surface, share, y) {
  const area = await frame.locator(surface).boundingBox();
  const { width, top } = await frame.$eval(surface, (it) => ({
    width: it.clientWidth,
    top: it.scrollTop,
  }));
  return [area.x + share * width, area.y + y - top];
}

async function boxPoint(share, depth) {
  const y = (depth + 0.5) * BOX_PX;
  await frame.$eval(
    "#flame",
    (it, at) => {
      if (at < it.scrollTop || at > it.scrollTop + it.clientHeight)
        it.scrollTop = at - it.clientHeight / 2;
    },
    y,
  );
  await settle();
  return pointIn("#flame", share, y);
}

const commands = {
  // Gives the milliseconds until the page was drawn.
  async open(path, { width = 1280, height = 800, scheme = "light", scale = 1 } = {}) {
    await page?.close();
    page = await browser.newPage({
      viewport: { width, height },
      colorScheme: scheme,
      deviceScaleFactor: scale,
      offline: true,
    });
    page.setDefaultTimeout(30000);
    const url = pathToFileURL(path).href;
    page.on("console", (message) => {
      // Chromium remarks on our own reading of pixels.
      if (!message.text().includes("willReadFrequently"))
        problems.push(`console: ${message.text()}`);
    });
    page.on("pageerror", (error) => problems.push(`error: ${error.stack}`));
    page.on("dialog", (dialog) => (problems.push("dialog"), dialog.dismiss()));
    page.on("request", (request) => {
      if (request.url() !== url && !request.url().startsWith("data:")) {
        problems.push(`request: ${request.url()}`);
      }
    });
    await page.goto(url);
    frame = page.mainFrame();
    await settle();
    return frame.evaluate(() => performance.now());
  },
  async enter(place) {
    const holder = page.locator("iframe").nth(place - 1);
    await holder.scrollIntoViewIfNeeded();
    frame = await (await holder.elementHandle()).contentFrame();
    await frame.waitForSelector("body:not([aria-busy]) #flame");
  },
  async press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  },
  type: (text) => page.keyboard.type(text),
  click: (selector, options) => frame.click(selector, options),
  focus: (selector) => frame.focus(selector),
  select: (selector, label) => frame.selectOption(selector, { label }),
  visible: (selector) => frame.isVisible(selector),
  text: (selector) => frame.locator(selector).allTextContents(),
  attribute: (selector, name) => frame.getAttribute(selector, name),
  evaluate: (expression) => frame.evaluate(expression),
  screenshot: async (path) => void (await page.screenshot({ path })),

  async clickBox(share, depth, clickCount = 1) {
    await page.mouse.click(...(await boxPoint(share, depth)), { clickCount });
  },
  // The milliseconds that each half of a double click takes, until the canvas holds the result.
  async timeZoom(share, depth) {
    const [clientX, clientY] = await boxPoint(share, depth);
    return frame.$eval(
      "#flame canvas",
      (canvas, point) => {
        const times = [["click"], ["click", "dblclick"]].map((types) => {
          const start = performance.now();
          for (const type of types) canvas.dispatchEvent(new MouseEvent(type, point));
          canvas.getContext("2d").getImageData(0, 0, 1, 1);
          return performance.now() - start;
        });
        if (document.getElementById("zoomed").hidden) throw new Error("Nothing was zoomed.");
        return times;
      },
      { clientX, clientY },
    );
  },
  // The lines of the tooltip.
  async hoverBox(share, depth) {
    await page.mouse.move(...(await boxPoint(share, depth)));
    return commands.text("#tooltip:not([hidden]) div");
  },
  // Red, green, blue and alpha, near the top of a box and so clear of its label.
  boxColour: (share, depth) =>
    frame.$eval(
      "#flame canvas",
      (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x * canvas.width, y, 1, 1).data],
      [share, depth * BOX_PX + 2],
    ),
  // From one share of the elapsed time to another.
  async dragTime(from, to) {
    const start = await frame.$eval("#axis span", (tick) => tick.offsetLeft);
    const [left, y] = await pointIn("#timeline", 0, 8);
    const [right] = await pointIn("#timeline", 1, 8);
    const x = (share) => left + start + share * (right - left - start);
    await page.mouse.move(x(from), y);
    await page.mouse.down();
    await page.mouse.move(x(to), y, { steps: 2 });
    await page.mouse.up();
  },
  // The rows that a grid has drawn. A cell is its text without the small print.
  rows: (selector) =>
    frame.$$eval(`${selector} .body [role=row]`, (rows) =>
      rows.map((row) =>
        [...row.children].map((cell) =>
          [...cell.childNodes]
            .filter((part) => part.nodeName !== "SMALL")
            .map((part) => part.textContent)
            .join(""),
        ),
      ),
    ),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...values] = JSON.parse(line);
  let value;
  try {
    value = await commands[name](...values);
    await settle();
  } catch (error) {
    problems.push(`${name}: ${error.message}`);
  }
  console.log(JSON.stringify({ value, problems }));
  problems = [];
}
await browser.close();
