// Starts workers that end in every way, some in the middle of a loop.
"use strict";

const { Worker, isMainThread, workerData } = require("node:worker_threads");

function fillInWorker() {
	const held = [];

	for (let i = 0; workerData === "spins" || i < 300_000; i++) held[i % 100_000] = { i };
	return Buffer.alloc(held.length);
}

async function main() {
	for (const end of ["returns", "exits", "throws", "spins"]) {
		const workers = [[], undefined].map(
			(execArgv) => new Worker(__filename, { workerData: end, execArgv }),
		);

		for (const worker of workers) {
			worker.on("error", () => {});
			if (end === "spins") worker.on("online", () => setTimeout(() => worker.terminate(), 200));
		}
		const codes = workers.map((worker) => new Promise((done) => worker.on("exit", done)));
		console.log(end, (await Promise.all(codes)).join());
	}
	// Long enough that their end is no part of the process's tear-down.
	setTimeout(() => {}, 2000);
}

if (isMainThread) {
	main();
} else {
	fillInWorker();
	if (workerData === "exits") process.exit(5);
	if (workerData === "throws") throw new Error("in a worker");
}
