// Each connection starts a heartbeat. An abrupt close leaves it running, with the profile it holds.
"use strict";

const readline = require("node:readline");

const width = Number(process.argv[2]);
let connections = 0;

function loadProfile(id) {
	const scores = new Array(width);

	for (let i = 0; i < width; i++) scores[i] = id + i;
	return scores;
}

function connect() {
	const id = connections++;
	const profile = loadProfile(id);
	const heartbeat = setInterval(() => profile[0]++, 3000);

	if (id % 3) setTimeout(() => clearInterval(heartbeat), 30);
}

readline
	.createInterface({ input: process.stdin })
	.on("line", (line) => {
		for (let i = 0; i < Number(line); i++) connect();
	})
	.on("close", () => process.exit());
