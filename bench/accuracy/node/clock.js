// Scenarios derive their memory from the clock, so that a starved process keeps its shape.
"use strict";

const seconds = Number(process.argv[3] ?? 6);
const scale = Number(process.argv[4] ?? 1);
const start = Date.now();

/** From 0 at the start to 1 at the end. */
function progress() {
	return (Date.now() - start) / 1000 / seconds;
}

/**
 * Calls `act` with 0, 1, 2 and so on, about `perSecond` times a second, from the event loop.
 * @param {number} perSecond
 * @param {(turn: number) => void} act
 */
function pace(perSecond, act) {
	let turn = 0;
	const timer = setInterval(() => {
		const due = Math.min(progress(), 1) * seconds * perSecond * scale;

		while (turn < due) act(turn++);
		if (progress() >= 1) clearInterval(timer);
	}, 10);
}

module.exports = { seconds, scale, progress, pace };
