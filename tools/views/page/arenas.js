// glibc's arenas. Free space in one is of no use to the threads of another.

const ARENAS_SHOWN = 6;

/** @param {Arena} arena */
function freeIn(arena) {
	return arena.slab_waste_bytes + arena.dirty_bytes;
}

/** @param {Verdict} verdict */
function arenasCard({ arenas }) {
	const most = Math.max(...arenas.map(freeIn), 1);

	return arenas.length > 1 && card(`glibc's ${arenas.length} arenas`,
		element("p", "lead", `At the last walk of the heap, they had ${bytes(sumOf(arenas, arena => arena.used_bytes))} in use and ${bytes(sumOf(arenas, freeIn))} free. `,
			"A thread reuses only what is free in its own arena."),
		new Table({ label: "Arenas", rows: arenas, sortedBy: "Free", most: ARENAS_SHOWN, columns: [
			{ name: "Arena", kind: "label", key: ({ arena }) => arena, cell: ({ arena }) => (arena ? `arena ${arena}` : "main arena") },
			{ name: "Free space", kind: "text", cell: arena => bar(freeIn(arena) / most, "--dirty") },
			figureColumn("Free", freeIn, bytes, "Resident, and not in use"),
			figureColumn("In whole pages", arena => arena.dirty_bytes, bytes, "The part of that on pages with no live block: the ledger's dirty"),
			figureColumn("In use", arena => arena.used_bytes, bytes),
			figureColumn("Threads", arena => arena.threads, count, "That use it now"),
		] }).root);
}
