// The row of figures under the verdict. They are of all its findings, and not only of the first.

/** @type {Record<string, string>} */
const SHAPE_MEANINGS = {
	level: "no rise to speak of",
	growing: "no bound was seen",
	plateau: "rose, then levelled off",
	steps: "rises in steps",
	waves: "rises and falls",
	sawtooth: "climbs, then drops",
	spike: "a brief peak",
};

/** @type {Record<string, string>} */
const CONFIDENCE_MEANINGS = {
	high: "the evidence agrees",
	medium: "most evidence agrees",
	low: "it may be otherwise",
};

/** Fastest first. Churn's rate is of what passes through, not of growth. @param {Verdict} verdict */
function growingFindings({ findings }) {
	return findings.filter(finding => finding.class !== "churn" && finding.bytes_per_second > 0)
		.sort((one, other) => other.bytes_per_second - one.bytes_per_second);
}

/** The verdict's class, and those of the other findings that still grow. @param {Verdict} verdict */
function headlineCauses(verdict) {
	return [...new Set([verdict.verdict, ...growingFindings(verdict).map(finding => finding.class)])];
}

/** @param {Verdict} verdict */
function shapeTile(verdict) {
	const growing = growingFindings(verdict);

	if (verdict.verdict === "inconclusive")
		return tile("Shape", "unknown");
	return growing.length > 0 && !growing.includes(verdict.findings[0])
		? tile("Shape", growing[0].shape, `the ${growing[0].class} finding still rises`)
		: tile("Shape", verdict.shape, SHAPE_MEANINGS[verdict.shape]);
}

/** @param {Verdict} verdict */
function growthTile(verdict) {
	const growing = growingFindings(verdict);
	const perOperation = sumOf(growing, finding => finding.bytes_per_operation ?? 0);
	const least = verdict.least_leak_bytes_per_second;

	if (growing.length === 0)
		return least === null ? tile("Growth", "unknown") : tile("Growth", "none seen", prose(`a leak over ${rate(least)} would show`));
	return tile("Growth", signed(rate)(sumOf(growing, finding => finding.bytes_per_second)),
		perOperation ? `${bytes(perOperation)} per operation`
			: growing.length > 1 ? `of ${growing.length} findings together` : `of the ${growing[0].class} finding`);
}

/** @param {Verdict} verdict */
function limitTile({ limit, java, javascript }) {
	const heapLimit = (java ?? javascript)?.limit_bytes;

	if (!limit)
		return tile("Limit", "none", heapLimit ? prose(`but ${bytes(heapLimit)} for ${java ? "Java" : "JavaScript"}'s heap`) : "that is known");
	const reached = limit.headroom_bytes <= 0;

	return tile("Limit", bytes(limit.bytes), [reached ? "already reached" : `${bytes(limit.headroom_bytes)} to spare`,
		limit.swap_bytes > 0 && `, ${bytes(limit.swap_bytes)} of it in swap`,
		limit.throttles && "; memory.high stalls it there, and does not kill"], reached);
}

/** @param {Verdict} verdict */
function timeLeftTile(verdict) {
	const { limit, process, java, javascript } = verdict;
	const heapSeconds = (java ?? javascript)?.seconds_left ?? Infinity;

	if (process.kill_signal)
		return tile("Time left", NOTHING, "it was killed");
	if (heapSeconds < (limit?.seconds_left ?? Infinity))
		return tile("Time left", duration(heapSeconds), `until ${java ? "Java" : "JavaScript"}'s heap is full, at this rate`, true);
	if (limit && limit.seconds_left !== null)
		return tile("Time left", duration(limit.seconds_left), limit.throttles ? "until it stalls, at this rate" : "at this rate", true);
	if (!limit || limit.headroom_bytes <= 0)
		return tile("Time left", NOTHING, limit ? "at the limit now" : "needs a limit on RSS");
	return tile("Time left", NOTHING, growingFindings(verdict).some(finding => finding.class === "workload") ? "depends on the load" : "not nearing the limit");
}

/** @param {Recording} recording */
function killTile({ verdict, kills }) {
	const last = kills.at(-1);
	const counted = verdict.container?.oom_kills ?? 0;

	if (last)
		return tile("Kills", String(kills.length), prose(`${last.name} at ${duration(last.seconds)}`), true);
	return tile("Kills", "none", counted ? `its cgroup has counted ${counted} at other times` : "in this window");
}

/** @param {Recording} recording */
function verdictTiles(recording) {
	const { verdict } = recording;

	return element("dl", "tiles",
		tile("Confidence", verdict.confidence, CONFIDENCE_MEANINGS[verdict.confidence]),
		shapeTile(verdict),
		growthTile(verdict),
		tile("RSS", bytes(verdict.rss_bytes), `peak ${bytes(verdict.peak_rss_bytes)}`),
		limitTile(verdict),
		timeLeftTile(verdict),
		killTile(recording));
}
