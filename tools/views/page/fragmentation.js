// How full each size class's slabs are, and whose blocks keep them resident.

const CLASSES_CHARTED = 5;
const LEAST_CLASSES_SHOWN = 3;

/** @param {Bin} bin */
function className(bin) {
	return bin.size < 1024 || bin.size % 1024 ? `${bin.size} B` : `${bin.size / 1024} KiB`;
}

/** @param {View} view @param {Bin} bin */
function binDetails(view, bin) {
	return bin.sites.length === 0 ? note("No sampled block is in this class.") : new Table({
		label: `Who pins the ${className(bin)} class`,
		rows: bin.sites,
		columns: [
			{ name: "Site", kind: "text", cell: site => [siteLink(view, site), callersOf(view, site)] },
			{ name: "Pins", cell: site => bytes(site.pinned_bytes) },
			{ name: "Holds", cell: site => bytes(site.live_bytes) },
			{ name: "Blocks", cell: site => count(site.live_blocks) },
		],
	}).root;
}

/** @param {View} view @returns {Column<Bin>[]} */
function binColumns(view) {
	return [
		{ name: "Class", kind: "label", key: bin => bin.size, cell: className },
		{ name: "Over time", kind: "curve", help: "Utilization, from 0 to 100%", hidden: () => !HAS_CHARTS,
			cell: bin => sparkline(view.span, `Utilization of the ${className(bin)} class`, bin.curve, "--live", 1.05) },
		figureColumn("Utilization", bin => bin.utilization, percent, "What is in use, as a share of that and its waste"),
		figureColumn("Waste", bin => bin.waste_bytes, bytes, "Free room that its blocks keep resident"),
		figureColumn("In use", bin => bin.live_bytes, bytes),
		view.recording.verdict.process.allocator === "jemalloc"
			? figureColumn("Slabs", bin => bin.slabs, count)
			: figureColumn("Whole pages", bin => bin.dirty_bytes, bytes, "The part of the waste that malloc_trim gives back"),
		{ name: "Pinned by", kind: "text", cell: ({ sites: [site] }) => (site && site.pinned_bytes > 0
			? [siteLink(view, site), " ", element("span", "aside", bytes(site.pinned_bytes))]
			: element("span", "zero", "no sampled block")) },
	];
}

/** @param {View} view */
function fragmentationSection(view) {
	const { recording, span } = view;
	const { bins, verdict } = recording;
	const waste = verdict.ledger.slab_waste;
	const notable = bins.filter((bin, index) => index < CLASSES_CHARTED && bin.waste_bytes >= bins[0].waste_bytes / 100);
	const finding = verdict.findings.find(each => each.class === "fragmentation");

	return section("fragmentation", "Fragmentation",
		element("p", "lead", `Pages that have a live block also have ${bytes(waste)} of free room. `,
			finding ? `${bytes(finding.bytes)} of it is certainly resident.` : "The verdict does not count that as a cause."),
		bins.length > 0 && card("Utilization of the classes with most waste",
			lineChart(span, { label: "Utilization by size class over time", height: 190, words: percent, top: 1.05,
				annotate: plot => drawEvents(plot, recording, false) },
			notable.map(bin => ({ name: className(bin), curve: bin.curve }))),
			new Table({ label: "Size classes", rows: bins, columns: binColumns(view), sortedBy: "Waste",
				most: Math.max(notable.length, LEAST_CLASSES_SHOWN), details: bin => binDetails(view, bin) }).root));
}
