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
		name: `class-${bin.size}`,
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
		figureColumn("Waste", bin => bin.waste_bytes, bytes, "Free space that its blocks keep resident"),
		figureColumn("In use", bin => bin.live_bytes, bytes),
		view.recording.verdict.process.allocator === "jemalloc"
			? figureColumn("Slabs", bin => bin.slabs, count)
			: figureColumn("Whole pages", bin => bin.dirty_bytes, bytes, "The part of the waste that malloc_trim gives back"),
		{ name: "Pinned by", kind: "text", cell: ({ sites: [site] }) => (site && site.pinned_bytes > 0
			? element("span", "named", siteLink(view, site), " ", element("span", "amount", bytes(site.pinned_bytes)))
			: element("span", "zero", view.recording.verdict.sampling.mode === "watched" ? "not seen from outside" : "no sampled block")) },
	];
}

/** @param {View} view */
function fragmentationSection(view) {
	const { recording, span } = view;
	const { bins, verdict } = recording;
	const wholePages = sumOf(bins, bin => bin.dirty_bytes);
	const notable = bins.filter((bin, index) => index < CLASSES_CHARTED && bin.waste_bytes >= bins[0].waste_bytes / 100);
	const finding = verdict.findings.find(each => each.class === "fragmentation");
	const classes = bins.length > 0 && card("Utilization of the size classes with most waste",
		sumOf(bins, bin => bin.waste_bytes) > verdict.rss_bytes / 100 && lineChart(span, { label: "Utilization by size class over time", height: 190, words: percent, top: 1.05,
			annotate: plot => drawEvents(plot, recording, false) },
		notable.map(bin => ({ name: className(bin), curve: bin.curve }))),
		new Table({ label: "Size classes", rows: bins, columns: binColumns(view), sortedBy: "Waste", identify: className,
			most: Math.max(notable.length, LEAST_CLASSES_SHOWN), details: bin => binDetails(view, bin) }).root);
	const isStranded = verdict.findings.some(each => each.kind === "stranded-arenas");

	if (!recording.sees_waste)
		return section("fragmentation", "Fragmentation", element("p", "lead", "heapwhy cannot see into this heap, so its fragmentation is not known."));
	return section("fragmentation", "Fragmentation",
		element("p", "lead", `${verdict.ledger.slab_waste ? bytes(verdict.ledger.slab_waste) : "None of RSS"} is free space on pages that a live block keeps resident. `,
			recording.remainders.bins && `${recording.remainders.bins} `,
			wholePages > verdict.rss_bytes / 100 && `Another ${bytes(wholePages)} is whole free pages beneath live blocks, which count as “freed but kept”. `,
			finding ? `The fragmentation finding counts ${bytes(finding.bytes)}.` : "The verdict has no fragmentation finding."),
		isStranded ? [arenasCard(verdict), classes] : [classes, arenasCard(verdict)]);
}
