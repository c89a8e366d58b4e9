// Uses V8's sampler and a heap snapshot through the inspector, and then leaks.
"use strict";

const session = new (require("node:inspector").Session)();
const held = [];

function beforeProfile() {
	for (let i = 0; i < 100_000; i++) held.push({ i });
}

function duringProfile() {
	for (let i = 0; i < 50_000; i++) held.push({ i });
}

function afterProfile() {
	for (let i = 0; i < 200; i++) held.push(new Array(100).fill(i));
}

session.connect();
beforeProfile();
session.post("HeapProfiler.startSampling", { samplingInterval: 4096 });
duringProfile();
setTimeout(() => {
	session.post("HeapProfiler.stopSampling", (_, result) => {
		console.log([...new Set(JSON.stringify(result).match(/(before|during)Profile/g))].join());
	});
	session.post("HeapProfiler.takeHeapSnapshot");
	session.post("HeapProfiler.disable");
	session.disconnect();
	setInterval(afterProfile, 10).unref();
	setTimeout(() => {}, 700);
}, 300);
