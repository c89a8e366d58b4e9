// A table gains an entry for every request and never deletes one. It is a WeakMap, so none stays.
"use strict";

const readline = require("node:readline");

const metadata = new WeakMap();
let served = 0;

function serve() {
	const request = { id: served++, path: `/item/${served}` };

	metadata.set(request, { began: Date.now(), spans: new Array(60).fill(served) });
	setTimeout(() => metadata.get(request).spans.push(0), 20);
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
	for (let i = 0; i < Number(line); i++) serve();
});
