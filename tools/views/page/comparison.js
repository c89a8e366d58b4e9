// Before and after: later recordings against the first, and the results of tuning.

const OVERLAY_POINTS = 400;
const CHANGED_SITES_SHOWN = 8;

/** @param {Figure} before @param {Figure} after */
function relativeChange(before, after) {
	return before && typeof after === "number" ? signed(percent)((after - before) / Math.abs(before)) : "";
}

/** @param {string} name @param {Figure} before @param {Figure} after @param {Words} words @param {string} detail */
function changeTile(name, before, after, words, detail = relativeChange(before, after)) {
	return tile(name, [element("span", "before", words(before), " → "), element("span", "after", words(after))], detail);
}

/** @param {Change} change @param {Words} words */
function judge(change, words) {
	const mark = change.adjusted ? " *" : "";

	if (!change.significant)
		return (change.fair_change === 0 ? "no change" : "within sampling error") + mark;
	const relative = change.fair_change < 10 * Math.abs(change.fair_before) && relativeChange(change.fair_before, change.fair_after);
	// The change must be the difference of two figures that the reader can see.
	const adjusted = change.adjusted ? `adjusted, ${words(change.fair_before)} → ${words(change.fair_after)}: ` : "";

	return `${adjusted}${signed(words)(change.fair_change)}${relative ? `, ${relative}` : ""}${mark}`;
}

/** @param {Comparison} comparison */
function comparisonTiles({ measures, before, after }) {
	/** @type {[string, Change, Words][]} */
	const judged = [["RSS", measures.rss, bytes], ["Peak RSS", measures.peak, bytes],
		["Growth", measures.growth, value => (value ? rate(value) : "none")], ["CPU time", measures.cpu, duration]];
	/** @type {[string, (verdict: Verdict) => Figure, Words][]} */
	const optional = [
		["Throughput", verdict => verdict.operations && verdict.operations / verdict.seconds, perSecond],
		["Event-loop delay", verdict => verdict.javascript?.event_loop_delay.mean_seconds, duration],
		["Time in collections", verdict => verdict.javascript?.pauses.share, percent],
	];

	return element("dl", "tiles",
		judged.map(([name, change, words]) => changeTile(name, change.before, change.after, words, judge(change, words))),
		optional.map(([name, of, words]) => of(before) != null && of(after) != null && changeTile(name, of(before), of(after), words)));
}

/** @param {string} label @param {string} name in the address @param {{ name: Child, change: Change }[]} rows */
function changesTable(label, name, rows) {
	return rows.length > 0 && new Table({ label, name, rows, most: CHANGED_SITES_SHOWN, columns: [
		{ name: label, kind: "text", cell: row => row.name },
		figureColumn("Before", row => row.change.fair_before, bytes),
		figureColumn("After", row => row.change.fair_after, bytes),
		{ name: "Change", key: row => row.change.fair_change, cell: ({ change }) =>
			element("b", change.fair_change < 0 ? "better" : "worse", signed(bytes)(change.fair_change), change.adjusted && " *") },
	] }).root;
}

/** @param {Documented} report @param {Comparison} comparison @param {number} index */
function comparisonCard(report, comparison, index) {
	const { measures, sites } = comparison;
	const terms = Object.keys(report.terms).map(term => ({ name: termLabel(report, term), change: measures[term] }));
	const places = sites.flatMap(site => (/** @type {const} */ (["live", "pinned"])).map(field =>
		({ name: element("span", "named", placeOf(site), " ", element("span", "aside", field)), change: site[field] })));
	const [changedTerms, changedPlaces] = [terms, places].map(rows => rows.filter(row => row.change.significant)
		.sort((one, other) => Math.abs(other.change.fair_change) - Math.abs(one.change.fair_change)));

	return element("div", "card long comparison",
		element("h3", {}, badge(comparison.outcome), `${report.recordings[0].name} → ${report.recordings[index + 1].name}`),
		element("p", "lead", prose(comparison.summary)),
		comparisonTiles(comparison),
		element("div", "halves",
			changesTable("Terms that changed", `changed-terms-${index + 2}`, changedTerms) || note("No term of the ledger changed beyond sampling error."),
			changesTable("Sites that changed", `changed-sites-${index + 2}`, changedPlaces) || note("No site changed beyond sampling error.")),
		note(prose(comparison.method), " Where a change is marked *, its figures are adjusted for that, or averaged over swings."),
		comparison.notes.map(text => note(prose(text))));
}

/** A run's RSS on a grid that the runs share: the most since the grid's point before, if there is any. @param {Chronicle} history @param {number[]} grid */
function onGrid({ seconds, rss_bytes: rss }, grid) {
	let past = 0;

	return grid.map(time => {
		const first = past;

		while (seconds[past] <= time)
			past++;
		if (past > first)
			return Math.max(...rss.slice(first, past));
		if (past === 0 || past === seconds.length)
			return null;
		return rss[past - 1] + (rss[past] - rss[past - 1]) * (time - seconds[past - 1]) / (seconds[past] - seconds[past - 1]);
	});
}

/** @param {Documented} report */
function runsCard({ recordings, comparisons }) {
	const times = recordings.flatMap(recording => recording.history.seconds);
	const [start, end] = [Math.min(...times), Math.max(...times)];
	const grid = Array.from({ length: OVERLAY_POINTS + 1 }, (_, index) => end - (end - start) * (1 - index / OVERLAY_POINTS));

	return card("RSS of each run, by its age",
		lineChart(new Timespan(grid), { label: "RSS of each run", height: 200, alone: true },
			recordings.map(({ name, history }) => ({ name, curve: onGrid(history, grid) }))),
		new Table({ label: "Runs", rows: recordings, columns: [
			{ name: "Recording", kind: "text", cell: recording => element("b", {}, recording.name) },
			{ name: "Verdict", kind: "label", cell: ({ verdict }) => badge(verdict.verdict) },
			{ name: "Against the first", kind: "label", cell: recording => comparisons[recordings.indexOf(recording) - 1]?.outcome },
			figureColumn("Length", ({ verdict }) => verdict.seconds, duration),
			figureColumn("RSS", ({ verdict }) => verdict.rss_bytes, bytes),
			figureColumn("Peak", ({ verdict }) => verdict.peak_rss_bytes, bytes),
		] }).root,
		note("The other sections are of one recording. The list at the top of the page chooses it."));
}

/** For the top of the page: each comparison that the chosen recording is part of. @param {View} view */
function outcomeLines({ report: { comparisons, tunings, recordings }, recording }) {
	/** @param {string} title @param {string} summary */
	const line = (title, summary) => element("p", "outcome", element("a", { href: "#comparison" }, title), " ", prose(summary));

	return [comparisons.map(({ summary }, index) => [recordings[0], recordings[index + 1]].includes(recording) &&
		line(`From ${recordings[0].name} to ${recordings[index + 1].name}:`, summary)),
		tunings.map(tuning => line("Tuning:", tuning.summary))];
}

/** @param {Documented} report */
function comparisonSection(report) {
	const { comparisons, tunings } = report;

	return comparisons.length + tunings.length > 0 && section("comparison", "Before and after",
		comparisons.length > 0 && runsCard(report),
		comparisons.map((comparison, index) => comparisonCard(report, comparison, index)),
		tunings.map(tuningCard));
}
