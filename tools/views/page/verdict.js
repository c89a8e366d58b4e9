// The verdict, and each finding with its evidence.

const FINDING_SITES_SHOWN = 5;

/** @param {Verdict} verdict */
function cameLate({ sampling }) {
	return ["watched", "attached"].includes(sampling.mode);
}

/** @param {Recording} recording */
function describeRun({ name, verdict }) {
	const { process } = verdict;
	const ending = process.oom_killed ? "OOM-killed" : process.kill_signal ? "killed"
		: { exit: "exited", running: "still running", cut: "cut off" }[verdict.ended];

	return element("p", "run",
		element("strong", {}, process.program ?? "Unknown program"),
		[name, `pid ${process.pid}`, `${duration(verdict.from_seconds)} to ${duration(verdict.from_seconds + verdict.seconds)} of ${cameLate(verdict) ? "the recording" : "its run"}`, ending,
			...Object.entries(process.tags).map(([key, value]) => `${key}: ${value}`)]
			.map(text => [" ", element("span", "unbroken", text)]));
}

/** @param {View} view @param {WeighedSite[]} all @param {number} total that a full bar stands for @param {(view: View, site: Frame) => Child} link */
function culprits(view, all, total, link = siteLink) {
	const sites = all.slice(0, FINDING_SITES_SHOWN);

	return element("ol", "culprits", sites.map(site => element("li", {},
		link(view, site),
		element("span", { class: "amount", title: `95% range: ${bytes(site.bytes_low)} to ${bytes(site.bytes_high)}` },
			bytes(site.bytes)),
		bar(site.bytes / Math.max(total, sites[0].bytes)),
		callersOf(view, site))));
}

/** @param {View} view @param {Finding} finding @param {number} index */
function findingCard(view, finding, index) {
	return element("article", "card finding",
		element("h3", {}, badge(finding.class), element("span", "amount", bytes(finding.bytes)),
			element("span", "aside", finding.class === "churn" && "allocated and freed; ", finding.shape,
				growingFindings(view.recording.verdict).includes(finding) && `, ${signed(rate)(finding.bytes_per_second)}`, `, ${finding.confidence} confidence`,
				typeof finding.reachable === "boolean" && (finding.reachable ? ", still held" : ", lost"))),
		index > 0 && element("p", {}, prose(finding.summary)),
		element("div", "halves",
			element("div", {}, element("h4", {}, "Why"), sentenceList(finding.evidence)),
			finding.sites.length > 0 && element("div", {}, element("h4", {}, "Where"),
				culprits(view, finding.sites, finding.bytes, finding.class === "non-heap" ? ownerLink : siteLink))),
		retainersOf(view, finding),
		finding.advice.length > 0 && element("p", "step", element("b", {}, "First step. "), prose(finding.advice[0])));
}

/** With no finding, who holds the memory is what is left to say. @param {View} view */
function noFindingCard(view) {
	const { verdict, evidence, advice, holders, ledger } = view.recording.verdict;
	const [title, sentences] = verdict === "healthy" ? ["Why", evidence] : ["What to do", advice];

	return card("", element("div", "halves",
		element("div", {}, element("h4", {}, title), sentenceList(sentences)),
		holders.length > 0 && element("div", {}, element("h4", {}, "Who holds most"), culprits(view, holders, ledger.live))));
}

/** A peak that has passed may have been between two points of the chart. @param {View} view */
function peakCard(view) {
	const { peak, peak_rss_bytes: highest, findings } = view.recording.verdict;
	const maker = peak.made_of;

	return peak.passed && !findings.some(finding => finding.class === "workload") && card(`RSS peaked at ${bytes(highest)}`,
		element("p", "lead", `That was at ${duration(peak.seconds)}. `,
			maker && [`${bytes(maker.bytes)} of it was “${view.report.term_names[maker.term]}”`, maker.mapping && [", from ", mappingLink(view, maker.mapping)], "."]),
		maker?.term === "live" && culprits(view, peak.sites, maker.bytes));
}

/** Of a process that was only watched, the sizes of its blocks are the only clue to their owner. @param {Verdict} verdict */
function sizesCard({ sizes }) {
	return sizes.length > 0 && card("Live blocks by size", new Table({ label: "Sizes", rows: sizes, columns: [
		{ name: "Size", kind: "text", cell: size => `about ${bytes(size.block_bytes)}` },
		figureColumn("Blocks", size => size.live_blocks, count),
		figureColumn("Live", size => size.live_bytes, bytes),
		figureColumn("Growth", size => size.growth_bytes, signed(bytes)),
	] }).root);
}

/** @param {View} view */
function verdictSection(view) {
	const { verdict } = view.recording;

	return element("section", { id: "verdict", "data-title": "Verdict", "aria-label": "Verdict" },
		describeRun(view.recording),
		element("h1", {}, badge(verdict.verdict), " ", element("span", {}, prose(verdict.summary))),
		outcomeLines(view),
		verdictTiles(view.recording),
		verdict.findings.map((finding, index) => findingCard(view, finding, index)),
		["healthy", "inconclusive"].includes(verdict.verdict) && noFindingCard(view),
		peakCard(view),
		sizesCard(verdict),
		familyCard(verdict),
		verdict.notes.map(text => note(prose(text))));
}
