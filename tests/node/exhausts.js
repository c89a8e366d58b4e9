// Starts a worker that leaks until Node.js ends it, and then another.
"use strict";

const { Worker, isMainThread } = require("node:worker_threads");

function start(left) {
	new Worker(__filename, { resourceLimits: { maxOldGenerationSizeMb: 24 } }).on("error", () => {
		if (left > 1) start(left - 1);
	});
}

if (isMainThread) {
	start(2);
} else {
	const kept = [];

	setInterval(() => {
		for (let i = 0; i < 200; i++) kept.push(new Array(120).fill(i));
	}, 10);
}
