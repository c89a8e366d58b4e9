// Fills V8's heap from a loop that never yields, until V8 aborts.
const never = new Int32Array(new SharedArrayBuffer(4));
const rows = [];
const start = Date.now();

function hoardRow(id) {
	rows.push(new Array(500).fill(id));
}

for (; ; Atomics.wait(never, 0, 0, 5))
	while (rows.length < 3 * (Date.now() - start)) hoardRow(rows.length);
