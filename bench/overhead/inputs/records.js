// A service's usual work on COUNT requests: parse, transform, cache and encode.
"use strict";

const count = Number(process.argv[2]);
const request = JSON.stringify(Array.from({ length: 50 }, (_, id) => ({ id, name: `row ${id}` })));
const cache = new Map();

/** @param {number} id */
function serve(id) {
	const rows = JSON.parse(request).map((row) => ({ ...row, label: `${row.name} of ${id}` }));

	cache.set(id % 500, rows);
	return Buffer.from(JSON.stringify(rows));
}

(function turn(served) {
	for (let id = served; id < Math.min(served + 100, count); id++) serve(id);
	if (served + 100 < count) setImmediate(turn, served + 100);
})(0);
