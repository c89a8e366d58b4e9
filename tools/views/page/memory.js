// RSS over time by the ledger's terms, with the workload, and the figures that stand beside RSS.

/** @type {Record<string, [Charge, string]>} By a finding's kind: memory that is in no RSS. */
const CHARGES = {
	tmpfs: ["tmpfs_bytes", "Files in tmpfs"],
	kernel: ["kernel_bytes", "Kernel"],
	sockets: ["sockets_bytes", "Sockets"],
	"page-cache": ["page_cache_bytes", "Page cache"],
};
/** A limit further above the peak than this would flatten the chart. */
const FARTHEST_LIMIT = 3;

/** Each term's band, from the axis outwards. @param {Chronicle} history @returns {Band[]} */
function stackTerms({ parts, seconds }) {
	let outer = seconds.map(() => 0);

	return Object.entries(parts).filter(([, curve]) => curve.some(Boolean)).map(([term, curve]) => {
		const inner = outer;

		outer = inner.map((base, point) => base + Math.max(curve[point], 0));
		return { term, inner, outer };
	});
}

/** Names each band that has room for it, where it is thickest. @param {uPlot} plot @param {View} view @param {Band[]} bands */
function labelBands(plot, { span, report: { term_names: names } }, bands) {
	const { left, width } = plot.bbox;
	const reach = 45 * devicePixelRatio;
	const xs = span.seconds.map(seconds => plot.valToPos(seconds, "x", true));
	const yOf = (/** @type {number} */ value) => plot.valToPos(value, "y", true);

	for (const { term, inner, outer } of bands) {
		let best = { room: 16 * devicePixelRatio, x: NaN, y: NaN };

		for (let x = left + reach; x <= left + width - 1.5 * reach; x += reach / 2) {
			const covered = xs.flatMap((at, point) => (Math.abs(at - x) <= reach ? [point] : []));
			const top = Math.max(...covered.map(point => yOf(outer[point])));
			const bottom = Math.min(...covered.map(point => yOf(inner[point])));

			if (covered.length > 0 && bottom - top >= best.room)
				best = { room: bottom - top, x, y: (top + bottom) / 2 };
		}
		if (!Number.isNaN(best.x))
			chartLabel(plot, names[term], best.x - 3.5 * names[term].length * devicePixelRatio, best.y);
	}
}

/** @param {uPlot} plot @param {Limit} limit */
function drawLimit(plot, limit) {
	const { left, width } = plot.bbox;
	const y = plot.valToPos(limit.bytes, "y", true);

	chartRule(plot, [left, y, left + width, y], "--bad");
	chartLabel(plot, `${limit.throttles ? "memory.high" : "limit"} ${bytes(limit.bytes)}`, left + 4, y, "--bad");
}

/** The chart's legend. @param {View} view @param {Band[]} bands */
function ledgerTable({ report, recording: { history } }, bands) {
	const caption = element("caption");
	const row = (/** @type {Child} */ name, /** @type {number[]} */ curve, /** @type {Attributes} */ attributes) => {
		const [amount, share] = [element("td", "number"), element("td", "number share")];

		return { curve, amount, share, line: element("tr", attributes, element("th", { scope: "row" }, name), amount, share) };
	};
	const rows = bands.map(band => band.term)
		.sort((one, other) => lastOf(history.parts[other]) - lastOf(history.parts[one]))
		.map(term => row(termLabel(report, term), history.parts[term], { "data-term": term, title: `${term}: ${report.terms[term]}` }));
	const total = row([lineSwatch(rssStyle()), "RSS"], history.rss_bytes, { "data-term": "rss" });

	return {
		table: element("table", "ledger", caption, element("tbody", {}, rows.map(each => each.line)), element("tfoot", {}, total.line)),
		show(/** @type {number} */ point) {
			fill(caption, `RSS at ${duration(history.seconds[point])}`);
			for (const { curve, amount, share } of [...rows, total]) {
				fill(amount, bytes(curve[point]));
				fill(share, percent(curve[point] / history.rss_bytes[point]));
			}
		},
	};
}

/** @returns {uPlot.Series} */
function rssStyle() {
	return { stroke: () => colour("--text"), width: 1.75 };
}

/** @param {View} view */
function workloadChart({ recording, span }) {
	const { history: { operations_per_second: operations }, churn: [byModule] } = recording;
	const curve = operations ?? rateCurve(span, byModule, byModule.groups);
	const name = operations ? "Workload: operations" : recording.verdict.java ? "Allocation rate of malloc, without Java's objects" : "Workload: allocation rate";

	return curve.some(Boolean) && lineChart(span, { label: name, height: 96, words: operations ? perSecond : bytesPerSecond,
		annotate: plot => drawEvents(plot, recording, false) }, [{ name, curve, style: areaStyle("--faint") }]);
}

/** @param {View} view */
function ledgerCard(view) {
	const { recording, span, report } = view;
	const { history, verdict: { limit, peak_rss_bytes: peak, ledger: end, rss_bytes: rss } } = recording;
	const bands = stackTerms(history);
	const ledger = ledgerTable(view, bands);
	const limitInRange = limit !== null && limit.bytes <= FARTHEST_LIMIT * peak;
	const chart = timeChart(span, {
		label: `RSS over time, stacked by the ledger's terms. It ends at ${bytes(rss)}.`,
		height: 290,
		top: limitInRange ? (recording.marks.length > 0 ? 1.15 : 1.06) * limit.bytes : 0,
		// The outermost first, so that each band covers the inner part of the one before.
		lines: [...bands.toReversed().map(({ term, outer }) => ({ curve: outer, style: { fill: () => termFill(term), width: 0 } })),
			{ curve: history.rss_bytes, style: rssStyle() }],
		onPoint: ledger.show,
		annotate(plot) {
			labelBands(plot, view, bands);
			if (limitInRange)
				drawLimit(plot, limit);
			drawEvents(plot, recording, true);
		},
	});
	const notable = bands.map(band => band.term).filter(term => lastOf(history.parts[term]) >= 0.05 * rss);
	const absent = -(end.untouched + end.swapped);

	return card("",
		element("div", { class: HAS_CHARTS && "with-legend" }, element("div", {}, chart, workloadChart(view)), ledger.table),
		note(notable.map(term => [element("b", {}, capitalised(report.term_names[term])), `: ${report.terms[term]}. `]),
			absent >= 0.02 * rss && prose(`At the end, ${bytes(absent)} more is allocated but ${end.swapped < end.untouched ? "in swap" : "has never been touched"}, so it is not in RSS. `),
			HAS_CHARTS && limit && !limitInRange && `The limit, ${bytes(limit.bytes)}, is far above the chart. `,
			recording.verdict.teardown_seconds > 0 && `The last ${duration(recording.verdict.teardown_seconds)}, a tear-down, are left out.`),
		windowPanel(view));
}

/** @param {Timespan} span @param {string} name @param {Curve | null} curve @param {string} meaning @param {string} colourName */
function gauge(span, name, curve, meaning, colourName) {
	const value = element("span", {}, NOTHING);

	return tile(name, value, [curve ? meaning : "not measured", curve && timeChart(span, {
		label: `${name} memory over time`,
		height: 52,
		bare: true,
		lines: [{ curve, style: areaStyle(colourName) }],
		onPoint: point => fill(value, bytes(curve[point])),
	})]);
}

/** @param {View} view */
function memorySection(view) {
	const { span, recording: { history, verdict: { container, java, findings, process, processes } } } = view;

	return section("memory", "Memory over time",
		ledgerCard(view),
		element("dl", "tiles",
			gauge(span, "Resident", history.rss_bytes, "RSS: in RAM now", "--faint"),
			gauge(span, "Virtual", history.virtual_bytes, "addresses, used or not", "--faint"),
			process.allocator && gauge(span, "Heap", history.heap_bytes, "resident, in the allocator", "--live"),
			process.allocator && gauge(span, "Non-heap", history.non_heap_bytes, "stacks, mappings, files", "--other_anonymous"),
			history.script_resident_bytes && gauge(span, java ? "Java heap" : "JavaScript heap", history.script_resident_bytes,
				java ? "committed, resident or not" : "resident, not from malloc", "--other_anonymous"),
			findings.flatMap(({ kind }) => (CHARGES[kind] ? [CHARGES[kind]] : []))
				.map(([field, name]) => gauge(span, name, history[field], "the cgroup's, not in RSS", "--bad")),
			gauge(span, "Container", history.container_bytes, "the whole cgroup", "--faint")),
		container && note(element("b", {}, processes.length > 1 ? "When the whole run ended" : "At the end"), ": ", prose(container.summary)),
		collectionsCard(view));
}
