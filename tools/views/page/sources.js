// The sites, ranked, each with its curve and stack.

const SITES_SHOWN = 10;
const CALLERS_SHOWN = 3;
/** A phone may cut a longer one short. */
const LONGEST_SURE_NAME = 36;
const SCRIPT_FILE = /\.(py|[cm]?[jt]sx?)$|^(<frozen |node:)/;
const IN_WINDOW = "In window";

/** @type {Record<string, string>} */
const COLUMN_OF_FIELD = { live_bytes: "Live", growth_bytes: "Growth", pinned_bytes: "Pinned", peak_bytes: "Peak", allocated_bytes: "Allocated" };

/** @param {View} view @param {Site} site */
function framesOf(view, site) {
	return site.stack.map(index => view.report.frames[index]);
}

/** @param {View} view @param {Site} site */
function stackText(view, site) {
	return [site, ...framesOf(view, site)].map(frame => `${siteName(frame)} ${frame.module ?? ""}`).join("\n");
}

/** Between the calls of a Python or JavaScript program stand its interpreter's, which say nothing of it. @param {Frame} frame @param {Site} site */
function isInterpreters(frame, site) {
	return SCRIPT_FILE.test(site.file ?? "") && !SCRIPT_FILE.test(frame.file ?? "");
}

/** Where the site itself stands in its stack. @param {Frame[]} frames @param {Site} site */
function depthOfSite(frames, site) {
	return frames.findIndex(frame => frame.offset === site.offset && frame.line === site.line && siteKey(frame) === siteKey(site));
}

/** @param {View} view @param {Site} site */
function callersOf(view, site) {
	const frames = framesOf(view, site);
	const callers = frames.slice(depthOfSite(frames, site) + 1)
		.filter(frame => !frame.wrapper && !isInterpreters(frame, site)).flatMap(frame => frame.function ?? []);
	// What calls main says nothing about the program.
	const shown = site.function === "main" ? [] : callers.slice(0, Math.min(callers.indexOf("main") + 1 || Infinity, CALLERS_SHOWN));
	// What an address calls may be the best name that there is for it.
	const callee = !site.function && frames[depthOfSite(frames, site) - 1]?.function;
	const parts = [...callee ? [`calls ${shortened(callee)}`] : [], ...shown.map(name => `← ${shortened(name)}`)];

	return parts.length > 0 && element("span", "callers", parts.join(" "));
}

/** The row that a finding or a table means. Anonymous functions differ only in their lines. @param {View} view @param {Frame} site */
function rowOf(view, site) {
	const rows = view.sitesByKey.get(siteKey(site)) ?? [];

	return rows.length === 1 && site.function !== "(anonymous)" ? rows[0] : rows.find(row => row.line === site.line);
}

/** Leads to the site's row, if it has one. @param {View} view @param {Frame} site */
function siteLink(view, site) {
	const row = rowOf(view, site);

	return row ? linkTo(() => view.showSite(row), placeOf(site)) : placeOf(site);
}

/** @param {View} view @param {Site} site */
function stackOf(view, site) {
	const frames = framesOf(view, site);
	const depth = depthOfSite(frames, site);

	return element("ol", { class: "stack", tabindex: "0", "aria-label": "Stack, innermost first" },
		frames.map((frame, index) => element("li", index === depth ? "own" : index < depth || isInterpreters(frame, site) ? "wrapper" : {},
			placeOf(frame), frame.inlined && element("span", "aside", " (inlined)"))),
		site.stack_truncated && element("li", "wrapper", "… deeper frames were not recorded"));
}

/** @param {View} view @param {Site} site */
function findingsAt(view, site) {
	return view.recording.verdict.findings.filter(finding => finding.class !== "non-heap" && finding.sites.some(other => rowOf(view, other) === site));
}

/** @param {View} view @param {ChartedSite} site */
function siteDetails(view, site) {
	return element("div", "halves",
		element("div", {},
			lineChart(view.span, { label: `Live bytes of ${frameName(site)}`, height: 150,
				annotate: plot => drawEvents(plot, view.recording, false) },
			[{ name: "Live bytes", curve: site.curve, style: areaStyle("--live") },
				...site.pinned_curve ? [{ name: "Free space that they pin", curve: site.pinned_curve }] : []]),
			facts([
				["Live", `${bytes(site.live_bytes)} in ${count(site.live_blocks)} blocks`],
				["95% range", site.live_bytes_high > site.live_bytes_low && `${bytes(site.live_bytes_low)} to ${bytes(site.live_bytes_high)}`],
				["Age", site.mean_age_seconds !== null && `${duration(site.mean_age_seconds)} on average, ${duration(site.oldest_age_seconds)} at most`],
				["Calls", `${count(site.allocations)} allocations, ${count(site.frees)} frees`],
				["Module", site.module],
				["Whole name", site.function && site.function.length > LONGEST_SURE_NAME && element("code", {}, site.function)],
			]),
			agesOf(site)),
		element("div", {}, element("h4", {}, "Heaviest stack, innermost first"), stackOf(view, site),
			retainersOf(view, holdingOf(view, site))));
}

/** @param {Timespan} span @returns {Column<ChartedSite>} */
function windowColumn(span) {
	const key = (/** @type {ChartedSite} */ site) => Math.max(Math.abs(span.change(site.curve)), Math.abs(span.change(site.pinned_curve)));
	const live = figureColumn(IN_WINDOW, (/** @type {ChartedSite} */ site) => span.change(site.curve), signed(bytes),
		"The change in live bytes, and in pinned ones, within the selected window; sorts by the larger");

	return { ...live, key, hidden: () => span.isWhole,
		cell: site => [live.cell(site), Math.abs(span.change(site.pinned_curve)) > LEAST_MOVER_SHARE * key(site) &&
			element("span", "spread", `${signed(bytes)(span.change(site.pinned_curve))} pinned`)] };
}

/** @param {View} view @returns {Column<ChartedSite>[]} */
function siteColumns(view) {
	const { span } = view;

	return [
		{ name: "Site", kind: "text", key: frameName,
			cell: site => element("span", "named", placeOf(site), findingsAt(view, site).map(finding => badge(finding.class))) },
		{ name: "Over time", kind: "curve", help: "Live bytes, each site on its own scale", hidden: () => !HAS_CHARTS,
			cell: site => sparkline(span, `Live bytes of ${frameName(site)}`, site.curve) },
		windowColumn(span),
		figureColumn("Live", site => site.live_bytes, bytes, "Held at the end"),
		figureColumn("Growth", site => site.growth_bytes, signed(bytes), "The change in live bytes since the warm-up"),
		figureColumn("Pinned", site => site.pinned_bytes, bytes, "Free space that its blocks keep resident"),
		figureColumn("Peak", site => site.peak_bytes, bytes, "The most that it held"),
		figureColumn("Allocated", site => site.allocated_bytes, bytes, "All that it asked for, freed or not"),
	];
}

/** @param {View} view @returns {Table<ChartedSite>} */
function sitesTable(view) {
	const { recording, span } = view;

	return new Table({ label: "Sites", rows: recording.sites, columns: siteColumns(view), most: SITES_SHOWN,
		sortedBy: () => (span.isWhole ? COLUMN_OF_FIELD[recording.ranked_by] : IN_WINDOW),
		identify: site => siteName(site), searched: site => stackText(view, site), details: site => siteDetails(view, site) });
}

/** Whether a leak or a cache gives a site a part that its row's growth is not. @param {Verdict} verdict */
function partsDiffer({ findings }) {
	return findings.filter(finding => ["leak", "cache"].includes(finding.class)).flatMap(finding => finding.sites)
		.some(site => Math.abs(site.bytes - site.growth_bytes) > Math.max(2 ** 20, site.bytes / 100));
}

/** @param {View} view @param {Table<ChartedSite>} table */
function sitesCard({ recording: { sites, site_count: all, history, verdict, remainders } }, table) {
	if (sites.length === 0)
		return card("", note(verdict.sampling.mode === "watched"
			? prose(`This process was watched from outside, which names no sites.${verdict.process.allocator ? " `heapwhy attach` does." : ""}`)
			: "No allocation was recorded in this window."));
	return element("div", { class: "card long", id: "sites" },
		element("h3", {}, "Sites"),
		table.root,
		remainders.sites && note(remainders.sites),
		note("Live and Pinned are at the end, and Growth is since the warm-up. Pinned is free space that a site's blocks keep resident. ",
			partsDiffer(verdict) && "A site's part in a finding is not always its Growth: it is fitted to the exact total, and leaves out what comes and goes. ",
			sites.some(site => site.peak_bytes > site.allocated_bytes + 1) &&
				`Allocated counts from ${duration(history.seconds[0])}, so a site that held memory before then may have a higher Peak. `,
			all > sites.length && prose(`These are the leading ${sites.length} of ${all} sites. \`heapwhy sites --top all\` lists them all.`)));
}

/** @param {View} view */
function sourcesSection(view) {
	const { verdict } = view.recording;
	const [sites, mappings] = [sitesTable(view), mappingsTable(view)];
	const search = searchBox("search", "Search sites and mappings", text => [sites, mappings].forEach(table => {
		table.search = text;
		table.update();
	}));
	/** @template Row @param {Table<Row>} table @returns {(row: Row) => void} */
	const showIn = table => row => {
		search.value = "";
		search.dispatchEvent(new Event("input"));
		table.open(row, true);
		document.activeElement?.scrollIntoView({ block: "start" });
	};
	const cards = [sitesCard(view, sites), mappingsCard(view, mappings)];

	view.showSite = showIn(sites);
	view.showMapping = showIn(mappings);
	view.span.listeners.add(() => [sites, mappings].forEach(table => table.sortAsUsual()));
	// Java's objects have no sites, so a finding without any is in its heap's mapping.
	if (verdict.verdict === "non-heap" || (verdict.java && verdict.findings[0]?.sites.length === 0))
		cards.reverse();
	return section("sources", "Sources", element("div", "toolbar beside-title", search), cards,
		HAS_CHARTS && view.recording.sites.length > 0 && flameCard(view));
}
