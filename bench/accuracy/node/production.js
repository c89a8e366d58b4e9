// A service that loads a large heap before it begins its work.
"use strict";

const { seconds, scale, progress, pace } = require("./clock.js");

/** @type {object[]} */
const catalogue = [];
const orders = new Map();
const bus = new (require("node:events").EventEmitter)().setMaxListeners(0);

/** @param {number} mebibytes */
function loadCatalogue(mebibytes) {
	for (let id = catalogue.length; id < 2300 * mebibytes * scale; id++)
		catalogue.push({ id, name: `product ${id}`, prices: new Array(40).fill(id) });
}

/** @param {number} id */
function rememberOrder(id) {
	orders.set(id, { id, product: catalogue[id % catalogue.length], lines: new Array(100).fill(id) });
}

/** @param {number} id */
function watchConfig(id) {
	const context = new Array(200).fill(id);

	bus.on("reload", () => context.length);
}

/** @param {number} id */
function renderPage(id) {
	return JSON.stringify(catalogue.slice(id % 1000, (id % 1000) + 5)).length;
}

/**
 * @param {number} mebibytes
 * @param {number} perSecond
 * @param {(id: number) => void} handle
 */
function serve(mebibytes, perSecond, handle) {
	loadCatalogue(mebibytes);
	pace(perSecond, (id) => {
		handle(id);
		renderPage(id);
	});
}

/**
 * Loads the catalogue over the first 40% of the run, as if it came from a slow database.
 * @param {(id: number) => void} handle
 */
function serveAfterSlowLoad(handle) {
	pace(100, () => loadCatalogue(40 * Math.min(progress() / 0.4, 1)));
	pace(1200, (id) => {
		if (progress() < 0.4) return;
		handle(id);
		renderPage(id);
	});
}

module.exports = {
	"slow-load-then-added-listeners": () => serveAfterSlowLoad(watchConfig),

	"slow-load-then-rest": () => serveAfterSlowLoad(() => {}),

	"large-heap-growing-map": () => serve(300, 3000, rememberOrder),

	"large-heap-slowly-growing-map": () => serve(300, 1000, rememberOrder),

	"large-heap-added-listeners": () => serve(150, 1500, watchConfig),

	"map-that-grows-large": () => serve(1, 12_000, rememberOrder),

	"large-heap-old-garbage": () =>
		serve(300, 3000, (id) => {
			rememberOrder(id);
			orders.delete(id - Math.round(3000 * 0.05 * seconds * scale));
		}),

	"large-heap-at-rest": () => serve(300, 500, () => {}),
};
