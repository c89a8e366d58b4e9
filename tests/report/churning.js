// Holds some objects, and makes short-lived ones for a few seconds.
"use strict";

const items = Array.from({ length: 20000 }, (_, index) => index);

globalThis.catalogue = Array.from({ length: 300000 }, (_, id) => ({ id }));

function processData() {
	return items.map(id => ({ id, tags: [id, id + 1] }));
}

const timer = setInterval(() => (globalThis.latest = processData()), 20);
setTimeout(() => clearInterval(timer), 2500);
