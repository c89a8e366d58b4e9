// Hands this thread's JavaScript heap to libheapwhy, which does the rest. Node.js loads it through
// --require in the main thread and in each worker. Without the library it does nothing.
"use strict";

// With RTLD_NOLOAD, dlopen finds the library only if it is already in the process.
const RTLD_LAZY = 1;
const RTLD_NOLOAD = 4;

/**
 * @typedef {object} Library
 * @property {(script: string, probe: (bytes: number) => unknown) => number} attach
 *     Returns the milliseconds between ticks, or 0 if there is nothing to record.
 * @property {boolean} exact Whether the mode is `exact`.
 * @property {() => boolean} tick False once recording has ended.
 * @property {() => boolean} isMarking Whether a collection that the library asked for is under way.
 */

// Taken now, since an app's tests may replace it.
const nextTurn = setImmediate;

/**
 * What the app stores while V8 marks goes into a batch, which the marker sees only once it is full.
 * If that hides a timer, all that hangs from it is marked in one long pause. So this fills the batch
 * with new numbers: at each turn of the event loop at first, and then ever more seldom.
 * @param {Library} library
 */
function flushMarkingBatches(library) {
	const filler = new Array(96).fill(null);
	let turn = 0;

	(function flush() {
		if (turn++ % Math.ceil(turn / 100) === 0)
			for (let at = 0; at < filler.length; at++) filler[at] = turn + at + 0.5;
		if (library.isMarking()) nextTurn(flush).unref();
	})();
}

/** @param {string} name */
function attach(name) {
	const addon = { exports: /** @type {Library} */ ({}) };

	process.dlopen(addon, `${name}.0`, RTLD_LAZY | RTLD_NOLOAD);
	const library = addon.exports;
	const tickMs = library.attach(process.argv[1] ?? "", (bytes) => new ArrayBuffer(bytes));
	if (tickMs === 0) return;

	const timer = setInterval(() => {
		const wasMarking = library.isMarking();

		if (!library.tick()) timer.close();
		if (!wasMarking && library.isMarking()) flushMarkingBatches(library);
	}, tickMs).unref();
	// Slower, but then no stack has to be inferred.
	if (library.exact) require("node:v8").setFlagsFromString("--no-turbo-inlining --no-maglev-inlining");
}

// The app and its children get the variable as it was. Each Node.js among them sets it anew.
const ours = /^--require "(?:[^"\\]|\\.)*heapwhy-node\/agent\.cjs"( ?)/.exec(process.env.NODE_OPTIONS ?? "");
if (ours?.[1]) process.env.NODE_OPTIONS = ours.input.slice(ours[0].length);
else if (ours) delete process.env.NODE_OPTIONS;

try {
	// A child may inherit NODE_OPTIONS without the library. dlopen alone cannot be asked: if the
	// file is there and is not loaded, it fails with no message, and that crashes Node.js.
	const mappings = require("node:fs").readFileSync("/proc/self/maps", "utf8");

	// Where both are loaded, only one is recording.
	["libheapwhy-native.so", "libheapwhy.so"].filter(name => mappings.includes(`/${name}`)).forEach(attach);
} catch {
	// As under --no-addons. The app must run all the same.
}
delete require.cache[__filename];
