// The sites, ranked, each with its curve and stack.

const SITES_SHOWN = 10;
const CALLERS_SHOWN = 3;
const IN_WINDOW = "In window";

/** @type {Record<string, string>} */
const COLUMN_OF_FIELD = { live_bytes: "Live", growth_bytes: "Growth", pinned_bytes: "Pinned", peak_bytes: "Peak", allocated_bytes: "Allocated" };

/** @param {View} view @param {Site} site */
function framesOf(view, site) {
	return site.stack.map(index => view.report.frames[index]);
}

/** Where the site itself stands in its stack. @param {Frame[]} frames @param {Site} site */
function depthOfSite(frames, site) {
	return frames.findIndex(frame => frame.offset === site.offset && frame.line === site.line && siteKey(frame) === siteKey(site));
}

/** @param {View} view @param {Site} site */
function callersOf(view, site) {
	const frames = framesOf(view, site);
	const callers = frames.slice(depthOfSite(frames, site) + 1).flatMap(frame => frame.function ?? []);
	// What calls main says nothing about the program.
	const shown = site.function === "main" ? [] : callers.slice(0, Math.min(callers.indexOf("main") + 1 || Infinity, CALLERS_SHOWN));

	return shown.length > 0 && element("span", "callers", shown.map(name => `← ${shortened(name)}`).join(" "));
}

/** The row that a finding or a table means. Anonymous functions differ only in their lines. @param {View} view @param {Frame} site */
function rowOf(view, site) {
	const rows = view.sitesByKey.get(siteKey(site)) ?? [];

	return rows.length === 1 && site.function !== "(anonymous)" ? rows[0] : rows.find(row => row.line === site.line);
}

/** Leads to the site's row, if it has one. @param {View} view @param {Frame} site */
function siteLink(view, site) {
	const row = rowOf(view, site);

	return row ? element("button", { type: "button", class: "link", onclick: () => view.showSite(row) }, placeOf(site)) : placeOf(site);
}

/** @param {View} view @param {Site} site */
function stackOf(view, site) {
	const frames = framesOf(view, site);
	const depth = depthOfSite(frames, site);

	return element("ol", { class: "stack", tabindex: "0", "aria-label": "Stack, innermost first" },
		frames.map((frame, index) => element("li", index < depth ? "wrapper" : index === depth ? "own" : {},
			placeOf(frame), frame.inlined && element("span", "place", " (inlined)"))),
		site.stack_truncated && element("li", "wrapper", "… deeper frames were not recorded"));
}

/** @param {View} view @param {Site} site */
function findingsAt(view, site) {
	return view.recording.verdict.findings.filter(finding => finding.sites.some(other => rowOf(view, other) === site));
}

/** @param {View} view @param {ChartedSite} site */
function siteDetails(view, site) {
	return element("div", "halves",
		element("div", {},
			lineChart(view.span, { label: `Live bytes of ${frameName(site)}`, height: 150,
				annotate: plot => drawEvents(plot, view.recording, false) },
			[{ name: "Live bytes", curve: site.curve, style: areaStyle("--live") }]),
			facts([
				["Live", `${bytes(site.live_bytes)} in ${count(site.live_blocks)} blocks`],
				["95% range", site.live_bytes_high > site.live_bytes_low && `${bytes(site.live_bytes_low)} to ${bytes(site.live_bytes_high)}`],
				["Age", site.mean_age_seconds !== null && `${duration(site.mean_age_seconds)} on average, ${duration(site.oldest_age_seconds)} at most`],
				["Calls", `${count(site.allocations)} allocations, ${count(site.frees)} frees`],
				["Module", site.module],
				["Whole name", site.function && shortened(site.function) !== site.function && element("code", {}, site.function)],
			])),
		element("div", {}, element("h4", {}, "Heaviest stack, innermost first"), stackOf(view, site),
			retainersOf(view, holdingOf(view, site))));
}

/** @param {View} view @returns {Column<ChartedSite>[]} */
function siteColumns(view) {
	const { span } = view;

	return [
		{ name: "Site", kind: "text", key: frameName,
			cell: site => [placeOf(site), findingsAt(view, site).map(finding => badge(finding.class))] },
		{ name: "Over time", kind: "curve", help: "Live bytes, each site on its own scale", hidden: () => !HAS_CHARTS,
			cell: site => sparkline(span, `Live bytes of ${frameName(site)}`, site.curve) },
		{ ...figureColumn(IN_WINDOW, site => span.change(site.curve), signed(bytes), "The change in live bytes within the selected window; sorts by its size"),
			key: site => Math.abs(span.change(site.curve)), hidden: () => span.isWhole },
		figureColumn("Live", site => site.live_bytes, bytes, "Held at the end"),
		figureColumn("Growth", site => site.growth_bytes, signed(bytes), "The change in live bytes since the warm-up"),
		figureColumn("Pinned", site => site.pinned_bytes, bytes, "Free room that its blocks keep resident"),
		figureColumn("Peak", site => site.peak_bytes, bytes, "The most that it held"),
		figureColumn("Allocated", site => site.allocated_bytes, bytes, "All that it asked for, freed or not"),
	];
}

/** @param {View} view */
function sitesCard(view) {
	const { recording, span } = view;
	const usualSort = COLUMN_OF_FIELD[recording.ranked_by];
	const table = new Table({ label: "Sites", rows: recording.sites, columns: siteColumns(view),
		sortedBy: usualSort, most: SITES_SHOWN, details: site => siteDetails(view, site) });
	const search = searchBox("Search sites and their stacks", text => {
		table.matches = site => [site, ...framesOf(view, site)].some(frame =>
			`${frameName(frame)} ${framePlace(frame)} ${frame.module ?? ""}`.toLowerCase().includes(text));
		table.update();
	});

	span.listeners.add(() => {
		table.sortedBy = span.isWhole ? usualSort : IN_WINDOW;
		table.descending = true;
		table.render();
	});
	view.showSite = site => {
		search.value = "";
		table.matches = () => true;
		table.opened.add(site);
		table.update(`row ${recording.sites.indexOf(site)}`);
		document.activeElement?.scrollIntoView({ block: "start" });
	};
	return element("div", { class: "card long", id: "sites" },
		element("div", "toolbar", element("h3", {}, "Sites"), search),
		table.root,
		recording.site_count > recording.sites.length &&
			note(prose(`These are the leading ${recording.sites.length} of ${recording.site_count} sites. \`heapwhy sites --top all\` lists them all.`)));
}

/** @param {View} view */
function sourcesSection(view) {
	const { sites, verdict } = view.recording;
	const heap = sites.length === 0 ? card("", note("No allocation was recorded in this window.")) : [sitesCard(view), HAS_CHARTS && flameCard(view)];

	return section("sources", "Sources", verdict.verdict === "non-heap" ? [mappingsCard(view), heap] : [heap, mappingsCard(view)]);
}
