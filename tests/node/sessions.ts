// For a bundler. Characters of several bytes come before the functions, to shift their columns.
import { makeRows } from "@web/rows";

const held: unknown[] = ["😀😀😀 ééé 😀😀😀 ééé 😀😀😀"];

function rememberSession(id: number): void {
	held.push({ id, history: new Array(4000).fill(id), rows: makeRows() });
}

const keepUpload = (bytes: number) => {
	const upload = Buffer.alloc(bytes, 1);

	held.push(upload);
};

let turn = 0;
const timer = setInterval(() => {
	rememberSession(turn);
	keepUpload(100_000);
	if (++turn === 100) clearInterval(timer);
}, 5);
Object.assign(globalThis, { held });
