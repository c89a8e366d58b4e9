// node stalls.js SECONDS loads 300 MiB and then leaks. It prints the event loop's longest stall, in ms.
"use strict";

const records = new Map();

function add() {
	records.set(records.size, { name: `record ${records.size}`, fields: new Array(40).fill(0) });
}

while (records.size < 600_000) add();

const start = performance.now();
let last = start, longest = 0;
const timer = setInterval(() => {
	const now = performance.now();

	// V8 is still busy with the load in the first seconds.
	if (now - start > 3000) longest = Math.max(longest, now - last);
	last = now;
	for (let i = 0; i < 4; i++) add();
	if (now - start < 1000 * Number(process.argv[2])) return;
	clearInterval(timer);
	console.log(longest);
}, 1);
