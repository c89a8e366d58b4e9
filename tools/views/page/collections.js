// A JavaScript or Java heap: its size, its collections, and what they cost the event loop.

/** @param {[string, Curve | null][]} named */
function measured(named) {
	return named.flatMap(([name, curve]) => (curve ? [{ name, curve }] : []));
}

/** @param {Script} script @param {boolean} isJava */
function scriptTiles({ collections, pauses, event_loop_delay: delay, ...heap }, isJava) {
	return element("dl", "tiles",
		tile("Heap in use", bytes(heap.used_bytes), `of ${bytes(heap.limit_bytes)} allowed${isJava ? "" : `; ${bytes(heap.external_bytes)} more in Buffers and the like`}`),
		tile("Collections", `${count(collections.minor)} minor, ${count(collections.major)} major`,
			collections.prompted > 0 && `heapwhy asked for ${collections.prompted} of the major ones`),
		tile("Paused", percent(pauses.share), `${duration(pauses.minor_seconds + pauses.major_seconds)} in all${isJava ? "" : `; the longest ${duration(pauses.longest_seconds)}`}`),
		!isJava && tile("Event-loop delay", duration(delay.mean_seconds), `on average; the longest ${duration(delay.longest_seconds)}`));
}

/** @param {View} view */
function collectionsCard({ span, recording }) {
	const { history, verdict: { javascript, java } } = recording;
	const heap = javascript ?? java;
	/** @param {string} label @param {Words} words @param {number} height @param {[string, Curve | null][]} named */
	const chart = (label, words, height, named) => measured(named).length > 0 && element("div", {}, element("h4", {}, label),
		lineChart(span, { label, words, height, annotate: plot => drawEvents(plot, recording, false) }, measured(named)));

	return history.script_used_bytes && element("div", { class: "card", id: "collections" },
		element("h3", {}, `${java ? "Java" : "JavaScript"} heap and its collections`),
		heap && scriptTiles(heap, Boolean(java)),
		chart("Heap", bytes, 170, [["In use", history.script_used_bytes],
			["Kept by the last full collection", history.script_retained_bytes], [java ? "Committed" : "Resident", history.script_resident_bytes]]),
		element("div", "halves",
			chart("Share of time in pauses", percent, 120, [["Minor", history.minor_pause_share], ["Major", history.major_pause_share]]),
			!java && chart("Event-loop delay", duration, 120, [["Mean", history.loop_delay_seconds]])));
}
