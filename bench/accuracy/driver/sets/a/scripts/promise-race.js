// Each query races a shutdown promise that never settles, and so keeps every race's result.
"use strict";

const readline = require("node:readline");

const width = Number(process.argv[2]);
const shutdown = new Promise((resolve) => process.once("SIGHUP", resolve));
let served = 0;

function readRows(first) {
	const rows = new Array(width);

	for (let i = 0; i < width; i++) rows[i] = first + i;
	return rows;
}

async function query() {
	await new Promise(setImmediate);
	return readRows(served);
}

async function serve() {
	const rows = await Promise.race([query(), shutdown]);

	served += Math.sign(rows.length);
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
	for (let i = 0; i < Number(line); i++) serve();
});
