// Adds a listener for each request. The strings and keys must reach no recording.
"use strict";

const bus = new (require("node:events").EventEmitter)().setMaxListeners(0);
const catalogue = Array.from({ length: 60_000 }, (_, id) => ({ id, name: `s3cret ${id}` }));

function watchConfig(id) {
	const context = { s3cretKey: new Array(1000).fill(catalogue[id]) };

	bus.on("s3cretEvent", () => context);
}

// While an event is handled, the stack points straight at the emitter, past its variable.
bus.on("start", () => {
	const sleeper = new Int32Array(new SharedArrayBuffer(4));

	// The next scan waits for as long as the first one took.
	for (let turn = 0, firstPauseMs = 0; turn < 400 + firstPauseMs / 10; turn++) {
		const start = Date.now();

		for (let i = 0; i < 10; i++) watchConfig(turn);
		Atomics.wait(sleeper, 0, 0, 10);
		if (Date.now() - start > 300) firstPauseMs ||= Date.now() - start;
	}
});
bus.emit("start");
