// The verdict, its figures, and each finding with its evidence.

/** @type {Record<string, string>} */
const SHAPE_MEANINGS = {
	level: "no rise to speak of",
	growing: "rising at the end",
	plateau: "rose, then levelled off",
	steps: "rises in steps",
	waves: "rises and falls",
	sawtooth: "climbs, then drops",
	spike: "one rise and fall",
};

/** @type {Record<string, string>} */
const CONFIDENCE_MEANINGS = {
	high: "every test was met",
	medium: "most tests were met",
	low: "it may be otherwise",
};

const FINDING_SITES_SHOWN = 5;
const PROCESSES_SHOWN = 8;

/** @param {Recording} recording */
function describeRun({ name, verdict }) {
	const { process } = verdict;
	const ending = process.kill_signal ? "killed"
		: { exit: "exited", running: "still running", cut: "cut off" }[verdict.ended];

	return element("p", "run",
		element("strong", {}, process.program ?? "Unknown program"),
		[name, `pid ${process.pid}`, `${duration(verdict.seconds)} studied`, ending,
			...Object.entries(process.tags).map(([key, value]) => `${key}: ${value}`)]
			.map(text => element("span", {}, text)));
}

/** @param {Recording} recording */
function killTile({ verdict, kills }) {
	const last = kills.at(-1);
	const counted = verdict.container?.oom_kills ?? 0;

	if (last)
		return tile("Kills", String(kills.length), `${last.name} at ${duration(last.seconds)}`, true);
	return tile("Kills", "none", counted ? `its cgroup has counted ${counted} at other times` : "in this window");
}

/** @param {Recording} recording */
function verdictTiles(recording) {
	const { verdict } = recording;
	const { limit } = verdict;
	// Churn's rate is of what passes through, not of growth.
	const [fastest] = verdict.findings.filter(finding => finding.class !== "churn" && finding.bytes_per_second > 0)
		.sort((one, other) => other.bytes_per_second - one.bytes_per_second);
	const reached = limit !== null && limit.headroom_bytes <= 0;

	return element("dl", "tiles",
		tile("Confidence", verdict.confidence, CONFIDENCE_MEANINGS[verdict.confidence]),
		tile("Shape", verdict.shape, SHAPE_MEANINGS[verdict.shape]),
		fastest ? tile("Growth", signed(rate)(fastest.bytes_per_second), fastest.bytes_per_operation
			? `${bytes(fastest.bytes_per_operation)} per operation` : `of the ${fastest.class} finding`)
			: verdict.least_leak_bytes_per_second === null ? tile("Growth", "unknown")
				: tile("Growth", "none seen", `above ${rate(verdict.least_leak_bytes_per_second)}`),
		tile("RSS", bytes(verdict.rss_bytes), `peak ${bytes(verdict.peak_rss_bytes)}`),
		tile("Limit", limit ? bytes(limit.bytes) : "none", limit
			? reached ? "already reached" : `${bytes(limit.headroom_bytes)} of headroom`
			: "or not known", reached),
		tile("Time left", duration(limit?.seconds_left),
			!limit ? "needs a limit" : limit.seconds_left === null ? "not growing towards it" : "at this rate",
			limit?.seconds_left != null),
		killTile(recording));
}

/** @param {View} view @param {Finding} finding */
function culprits(view, finding) {
	const sites = finding.sites.slice(0, FINDING_SITES_SHOWN);

	return sites.length > 0 && element("div", {}, element("h4", {}, "Where"),
		element("ol", "culprits", sites.map(site => element("li", {},
			siteLink(view, site),
			element("span", { class: "amount", title: `95% range: ${bytes(site.bytes_low)} to ${bytes(site.bytes_high)}` },
				bytes(site.bytes)),
			bar(site.bytes / Math.max(finding.bytes, sites[0].bytes)),
			callersOf(view, site)))));
}

/** @param {View} view @param {Finding} finding @param {number} index */
function findingCard(view, finding, index) {
	return element("article", "card finding",
		element("h3", {}, badge(finding.class), element("span", "amount", bytes(finding.bytes)),
			element("span", "aside", `${finding.shape}, ${finding.confidence} confidence`,
				typeof finding.reachable === "boolean" && (finding.reachable ? ", still held" : ", lost"))),
		index > 0 && element("p", {}, prose(finding.summary)),
		element("div", "halves",
			element("div", {}, element("h4", {}, "Why"), sentenceList(finding.evidence)),
			culprits(view, finding)),
		retainersOf(view, finding),
		index === 0 && finding.advice.length > 0 && element("p", "step", element("b", {}, "First step. "), prose(finding.advice[0])));
}

/** @param {Verdict} verdict */
function familyCard({ processes }) {
	return processes.length > 1 && card(`${processes.length} processes, worst first`,
		new Table({ label: "Processes", rows: processes, most: PROCESSES_SHOWN, columns: [
			{ name: "Program", kind: "text", cell: row => element("b", {}, row.program) },
			{ name: "Pid", cell: row => String(row.pid) },
			{ name: "Verdict", kind: "label", cell: row => badge(row.verdict) },
			figureColumn("RSS", row => row.rss_bytes, bytes),
			figureColumn("Growth", row => row.bytes_per_second, value => (value ? signed(rate)(value) : "none")),
			{ name: "Recording", kind: "label", cell: row => row.recording.split("/").at(-1) },
		] }).root,
		note(`The charts and sites below are of process ${processes[0].pid}. For another's, make a report of its recording.`));
}

/** @param {View} view */
function verdictSection(view) {
	const { verdict } = view.recording;

	return element("section", { id: "verdict", "data-title": "Verdict", "aria-label": "Verdict" },
		describeRun(view.recording),
		element("h1", {}, badge(verdict.verdict), " ", element("span", {}, prose(verdict.summary))),
		outcomeLines(view.report),
		verdictTiles(view.recording),
		verdict.findings.map((finding, index) => findingCard(view, finding, index)),
		verdict.verdict === "healthy" && card("Why", sentenceList(verdict.evidence)),
		verdict.verdict === "inconclusive" && card("What to do", sentenceList(verdict.advice)),
		familyCard(verdict),
		verdict.notes.map(text => note(prose(text))));
}
