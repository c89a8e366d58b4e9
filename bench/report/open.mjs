// open.mjs HEAPWHY GENERATE: what the report of a 64 MiB recording costs to write, and to open.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const MIB = 2 ** 20;
const SITES = 10000;
const TRIAL_SNAPSHOTS = 100000;
const RUNS = 5;
const MOST_OPENING_SECONDS = 2;

const [heapwhy, generate] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "heapwhy-report-"));
const [recording, report] = ["large.hw", "large.html"].map(name => join(scratch, name));

function median(values) {
	return values.toSorted((one, other) => one - other)[values.length >> 1];
}

function generated(snapshots) {
	execFileSync(generate, [recording, String(SITES), String(Math.round(snapshots))]);
	return statSync(recording).size;
}

function cpuSeconds(...words) {
	const { status, stderr } = spawnSync("time", ["--format=%U %S", heapwhy, ...words], { encoding: "utf8" });

	if (status !== 0)
		throw new Error(stderr);
	return stderr.trim().split(/\s+/).slice(-2).reduce((sum, seconds) => sum + Number(seconds), 0);
}

/** Until the first frame with all its charts has been painted. */
async function open(browser) {
	const page = await browser.newPage();
	const session = await page.context().newCDPSession(page);

	await session.send("Performance.enable");
	await page.goto(pathToFileURL(report).href);
	const seconds = await page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))");
	const { metrics } = await session.send("Performance.getMetrics");
	await page.close();
	return { seconds, cpuSeconds: metrics.find(metric => metric.name === "ProcessTime").value };
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
try {
	const bytes = generated(TRIAL_SNAPSHOTS * 64 * MIB / generated(TRIAL_SNAPSHOTS));
	const pairs = Array.from({ length: RUNS }, () => [cpuSeconds("report", "-o", report, recording), cpuSeconds("verdict", recording)]);
	const openings = [];

	while (openings.length < RUNS)
		openings.push(await open(browser));
	const seconds = median(openings.map(opening => opening.seconds));
	console.log(`A recording of ${(bytes / MIB).toFixed(0)} MiB gives a page of ${(statSync(report).size / MIB).toFixed(1)} MiB. Medians of ${RUNS}:`);
	console.log(`writing it: ${median(pairs.map(([own]) => own)).toFixed(2)} s of CPU time, ${median(pairs.map(([own, peer]) => own / peer)).toFixed(1)} times the verdict's`);
	console.log(`opening it: ${seconds.toFixed(2)} s (target: under ${MOST_OPENING_SECONDS}), ${median(openings.map(opening => opening.cpuSeconds)).toFixed(2)} s of the renderer's CPU time`);
	process.exitCode = Number(seconds >= MOST_OPENING_SECONDS);
} finally {
	await browser.close();
	rmSync(scratch, { recursive: true });
}
