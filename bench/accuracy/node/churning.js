// Level heaps, in processes that spend their time on short-lived objects.
"use strict";

const { scale, progress } = require("./clock.js");
const { parseRequest } = require("./parser.js");
const { renderRows } = require("./renderer.js");

/** @param {{ id: number, value: number }[]} items */
function processData(items) {
	return items.map((item) => ({ id: item.id, doubled: item.value * 2, valid: true }));
}

/** @param {number} count */
function makeItems(count) {
	return Array.from({ length: count * scale }, (_, id) => ({ id, value: id }));
}

/** @param {number} count */
function processForever(count) {
	const items = makeItems(count);

	while (progress() < 1) module.exports.latest = processData(items);
}

/**
 * The two make objects of the same sizes, so nothing but their stacks tells them apart.
 * @param {number} size
 */
function parseAndRender(size) {
	const ring = new Array(8);

	while (progress() < 1) {
		for (let i = 0; i < 70; i++) ring[i & 7] = parseRequest(size);
		for (let i = 0; i < 30; i++) ring[i & 7] = renderRows(size);
	}
}

module.exports = {
	"hot-loop": () => processForever(1000),

	"hot-loop-of-large-batches": () => processForever(200_000),

	"hot-loop-that-yields"() {
		const items = makeItems(5000);

		(function turn() {
			for (let i = 0; i < 10; i++) module.exports.latest = processData(items);
			if (progress() < 1) setImmediate(turn);
		})();
	},

	"two-modules": () => parseAndRender(1000),

	// Calls this short are soon inlined.
	"two-inlined-modules": () => parseAndRender(16),
};
