// Records real programs, writes their reports, and opens those in Chromium and in Firefox.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

import { chromium, firefox } from "playwright-core";

export const MARKUP = "</script><img src=x onerror=alert(1)>";

const scratch = mkdtempSync(join(tmpdir(), "heapwhy-report-"));
const VIEWPORT = { width: 1280, height: 900 };
const browsers = {}, tabs = {};
let visits = 0;

/** Runs a command line, in which `heapwhy` is the one under test, and returns its output. */
export async function sh(line) {
	const { stdout } = await promisify(execFile)("bash", ["-ec", `heapwhy() { "$HEAPWHY" "$@"; }; ${line}`],
		{ cwd: scratch, maxBuffer: 1 << 28 });

	return stdout;
}

export async function json(line) {
	return JSON.parse(await sh(line));
}

export const save = (name, text) => writeFileSync(join(scratch, name), text);

export async function startBrowsers() {
	browsers.chromium = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
	// Stock Firefox is driven through WebDriver BiDi. From 1.65, Playwright needs a command that the ESR lacks.
	if (process.env.FIREFOX)
		browsers.firefox = await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX,
			env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
			firefoxUserPrefs: { "network.captive-portal-service.enabled": false, "network.dns.disabled": true,
				"services.settings.server": "data:,#remote-settings-dummy/v1", "dom.push.connection.enabled": false } });
}

export async function cleanUp() {
	await Promise.all(Object.values(browsers).map(browser => browser.close()));
	rmSync(scratch, { recursive: true });
}

/**
 * Hands a report's page to `use` in each browser. With options, it is in Chromium alone, since
 * Firefox cannot be told to pretend.
 */
export async function withPage(name, use, options) {
	if (options) {
		const page = await browsers.chromium.newPage({ viewport: VIEWPORT, ...options });

		return visit(page, name, use).finally(() => page.close());
	}
	const results = await Promise.allSettled(Object.entries(browsers).map(async ([kind, browser]) => {
		// A new tab takes longer than most tests do.
		tabs[kind] ??= await browser.newPage({ viewport: VIEWPORT });
		await visit(tabs[kind], name, use);
	}));
	const failed = results.findIndex(result => result.status === "rejected");

	if (failed >= 0)
		throw new Error(`in ${Object.keys(browsers)[failed]}`, { cause: results[failed].reason });
}

/** Fails on any message, dialog or request that the page makes. */
async function visit(page, name, use) {
	// With a query of its own, no visit is taken for a move within the last one's page.
	const address = Object.assign(new URL(name, pathToFileURL(`${scratch}/`)), { search: String(++visits) }).href;
	const troubles = [];
	const listeners = Object.entries({
		console: message => troubles.push(`console: ${message.text()}`),
		pageerror: error => troubles.push(error.stack),
		dialog: dialog => (troubles.push("a dialog"), dialog.dismiss()),
		request: request => request.url().split("#")[0] === address.split("#")[0] || troubles.push(`request: ${request.url()}`),
	});

	listeners.forEach(([event, listener]) => page.on(event, listener));
	try {
		await page.goto(address);
		assert.deepEqual(troubles, []);
		await use(page);
		assert.doesNotMatch(await page.locator("main").textContent(), /NaN|undefined|\[object |Infinity/);
		assert.deepEqual(troubles, []);
	} finally {
		listeners.forEach(([event, listener]) => page.off(event, listener));
		// A cursor left on a chart would choose the next page's point in time.
		await page.mouse.move(0, 0);
		if (page.viewportSize().width !== VIEWPORT.width)
			await page.setViewportSize(VIEWPORT);
	}
}

const UNITS = { "B": 1, "KiB": 2 ** 10, "MiB": 2 ** 20, "GiB": 2 ** 30, "%": 0.01, "ms": 0.001, "s": 1, "min": 60 };

/** The first quantity in a text, and how far its rounding may have moved it. */
export function quantityIn(text) {
	const [, number, decimals = "", unit] = text.match(/([-+]?\d+(?:\.(\d+))?) ?([KMG]iB|B|%|ms|min|s)/) ??
		assert.fail(`no quantity in "${text}"`);

	return { value: Number(number) * UNITS[unit], rounding: 0.5001 * 10 ** -decimals.length * UNITS[unit] };
}

export async function assertShows(locator, expected) {
	const text = await locator.textContent();
	const { value, rounding } = quantityIn(text);

	assert.ok(Math.abs(value - expected) <= rounding, `"${text}" is not ${expected}`);
}

export const figure = (page, name) => page.locator(`[data-figure="${name}"] .value`).first();
export const cell = (row, column) => row.locator(`[data-column="${column}"]`);
export const rowsOf = (page, table) => page.locator(`table[aria-label="${table}"] > tbody > .row`);
export const siteNames = page => rowsOf(page, "Sites").locator(".function").allTextContents();

/** Types a window's ends, as a reader would: first one, and then the other. */
export async function typeWindow(page, ends) {
	for (const [name, seconds] of Object.entries(ends)) {
		await page.locator(`input[name="${name}"]`).evaluate(input => (input.focus(), input.select()));
		await page.keyboard.type(String(seconds));
		await page.keyboard.press("Enter");
	}
}

export const shownWindow = page => page.locator("#memory .chart").first().evaluate(({ dataset }) => [Number(dataset.from), Number(dataset.to)]);

/** Writes a page with its data changed, for what no process can be made to do on demand. */
export async function alter(source, name, change) {
	save(name, (await sh(`cat ${source}`)).replace(/(?<=type="application\/json">).*(?=<\/script>)/, text => {
		const report = JSON.parse(text);

		change(report.recordings[0], report);
		return JSON.stringify(report).replaceAll("<", "\\u003c");
	}));
}

/** Drags across the RSS chart, between two shares of its width. */
export async function drag(page, from, to) {
	const area = page.locator("#memory .u-over").first();

	await area.scrollIntoViewIfNeeded();
	const { x, y, width, height } = await area.boundingBox();
	await page.mouse.move(x + from * width, y + height / 2);
	await page.mouse.down();
	await page.mouse.move(x + to * width, y + height / 2, { steps: 3 });
	await page.mouse.up();
}

/** How many pixels of the RSS chart have the colour of a CSS variable. */
export function pixelsOf(page, name) {
	return page.locator("#memory .uplot canvas").first().evaluate((canvas, variable) => {
		const hex = getComputedStyle(canvas).getPropertyValue(variable).trim();
		const wanted = [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16));
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
		let count = 0;

		copy.drawImage(canvas, 0, 0);
		const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
		for (let at = 0; at < data.length; at += 4)
			count += wanted.every((value, channel) => data[at + channel] === value);
		return count;
	}, name);
}
