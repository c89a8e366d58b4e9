// Records real programs, writes their reports, and opens those in Chromium.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

import { chromium } from "playwright-core";

export const MARKUP = "</script><img src=x onerror=alert(1)>";

const scratch = mkdtempSync(join(tmpdir(), "heapwhy-report-"));
let browser;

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

export async function startBrowser() {
	browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}

export async function cleanUp() {
	await browser?.close();
	rmSync(scratch, { recursive: true });
}

/** Hands a report's page to `use`, and fails on any message, dialog or request that it makes. */
export async function withPage(name, use, options = {}) {
	const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
	const address = pathToFileURL(join(scratch, name)).href;
	const troubles = [];

	page.on("console", message => troubles.push(`console: ${message.text()}`));
	page.on("pageerror", error => troubles.push(error.stack));
	page.on("dialog", dialog => (troubles.push("a dialog"), dialog.dismiss()));
	page.on("request", request => request.url() === address || troubles.push(`request: ${request.url()}`));
	try {
		await page.goto(address);
		assert.deepEqual(troubles, []);
		await use(page);
		assert.doesNotMatch(await page.locator("main").textContent(), /NaN|undefined|\[object |Infinity/);
		assert.deepEqual(troubles, []);
	} finally {
		await page.close();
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
