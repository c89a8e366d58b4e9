// Heaps that grow, fill or swing, and some that only seem to.
"use strict";

const { seconds, scale, progress, pace } = require("./clock.js");

const sessions = new Map();
/** @type {unknown[]} */
const held = [];

/** @param {number} id */
function rememberSession(id) {
	sessions.set(id, { id, name: `user ${id}`, history: new Array(40).fill(id) });
}

/** @param {number} id */
function countVisit(id) {
	sessions.set(id, id);
}

/** @param {number} id */
function renderReply(id) {
	return JSON.stringify(Array.from({ length: 20 }, (_, row) => ({ id, row }))).length;
}

/** @param {number} bytes */
function keepUpload(bytes) {
	held.push(Buffer.allocUnsafe(bytes).fill(1));
}

/** @param {number} bytes */
function encodeFrame(bytes) {
	return Buffer.allocUnsafe(bytes).fill(2).length;
}

/** @param {number} id */
function encodeBatch(id) {
	return Buffer.from(JSON.stringify(Array.from({ length: 400 }, (_, row) => ({ id, row }))));
}

/** @param {number} id */
function rememberReply(id) {
	held.push({ id, bytes: Buffer.from(`reply ${id}`).length, lines: new Array(100).fill(id) });
}

/** @param {number} capacity */
function cacheOf(capacity) {
	return (/** @type {number} */ id) => {
		rememberSession(id);
		sessions.delete(id - Math.round(capacity * scale));
	};
}

/**
 * Serves five times as many requests at the end as at the start.
 * @param {(id: number) => void} serve
 */
function risingLoad(serve) {
	let served = 0;

	pace(1_000, (turn) => {
		while (served < turn * (0.2 + (0.4 * turn) / (1_000 * seconds * scale))) serve(served++);
	});
}

/** @param {number} id */
function awaitUpstream(id) {
	const rows = Array.from({ length: 4 }, () => new Array(2_000).fill(id));

	setTimeout(() => rows.length, 700).unref();
}

/** @param {number} id */
function awaitDisk(id) {
	const body = Buffer.allocUnsafe(98_304).fill(id);

	setTimeout(() => body.length, 700).unref();
}

/** @param {number} id */
function queueJob(id) {
	held.push(new Array(4_000).fill(id));
	if (id % 4) held.shift();
}

module.exports = {
	"growing-map": () => pace(10_000, rememberSession),

	"growing-map-in-a-busy-server": () =>
		pace(10_000, (id) => {
			rememberSession(id);
			renderReply(id);
			renderReply(id + 1);
		}),

	"slowly-growing-map-in-a-busy-server"() {
		pace(2_500, rememberSession);
		pace(250_000, (id) => (held[id % 100] = new Array(100).fill(id)));
	},

	"growing-map-without-yielding"() {
		const never = new Int32Array(new SharedArrayBuffer(4));

		for (let id = 0; progress() < 1; Atomics.wait(never, 0, 0, 5))
			while (id < progress() * seconds * 10_000 * scale) rememberSession(id++);
	},

	"growing-map-in-a-worker"() {
		const { Worker } = require("node:worker_threads");

		new Worker(process.argv[1], { argv: ["growing-map", 2 * seconds, scale] }).unref();
		setTimeout(() => process.kill(process.pid, "SIGKILL"), 1000 * seconds);
	},

	"growing-map-of-numbers": () => pace(200_000, countVisit),

	"kept-buffers": () => pace(100, () => keepUpload(65_536)),

	"kept-buffers-among-others": () =>
		pace(100, () => {
			keepUpload(65_536);
			for (let i = 0; i < 20; i++) encodeFrame(65_536);
		}),

	"kept-small-buffers": () => pace(20_000, () => keepUpload(300)),

	"kept-small-buffers-among-others": () =>
		pace(2_000, () => {
			keepUpload(100);
			for (let i = 0; i < 10; i++) encodeFrame(400);
		}),

	"kept-objects-beside-small-buffers": () => pace(6_000, rememberReply),

	"ignored-backpressure"() {
		const upload = new (require("node:stream").Writable)({ write: (_chunk, _encoding, done) => setTimeout(done, 5).unref() });

		pace(500, (id) => upload.write(encodeBatch(id)));
	},

	"rising-load": () => risingLoad(awaitUpstream),

	"rising-load-of-buffers": () => risingLoad(awaitDisk),

	"backlog-under-a-rising-load": () => risingLoad(queueJob),

	"bounded-map": () => pace(25_000, cacheOf(25_000 * 0.35 * seconds)),

	// Every object lives long enough to be promoted, and waits there for a full collection.
	"old-garbage": () => pace(15_000, cacheOf(15_000 * 0.05 * seconds)),

	"passing-buffers": () => pace(100, () => encodeFrame(65_536)),

	"many-passing-buffers": () => pace(1_500, () => encodeFrame(65_536)),

	"idle-server"() {
		const server = require("node:http").createServer((_, reply) => reply.end());

		server.listen("server.sock");
		setTimeout(() => server.close(), 1000 * seconds);
	},

	"light-server"() {
		const http = require("node:http");
		const server = http.createServer((_, reply) => reply.end(String(renderReply(1))));
		const agent = new http.Agent({ keepAlive: true, maxSockets: 4 });

		server.listen("server.sock").unref();
		pace(200, () => http.get({ socketPath: "server.sock", agent }, (reply) => reply.resume()));
	},
};
