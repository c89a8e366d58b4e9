// Adds a listener for each request. The strings and keys must reach no recording.
"use strict";

const bus = new (require("node:events").EventEmitter)().setMaxListeners(0);
const catalogue = Array.from({ length: 60_000 }, (_, id) => ({ id, name: `s3cret ${id}` }));

function watchConfig(id) {
	const context = { s3cretKey: new Array(1000).fill(catalogue[id]) };

	bus.on("s3cretEvent", () => context);
}

let turn = 0;
const timer = setInterval(() => {
	for (let i = 0; i < 10; i++) watchConfig(turn);
	if (++turn === 400) clearInterval(timer);
}, 10);
