// What to do, how to repeat the run, and what stays open.

/** @param {Verdict} verdict */
function adviceOf({ findings, advice }) {
	return findings.length < 2 ? sentenceList(advice, "ol") : findings.map(finding =>
		[element("h4", {}, `For the ${finding.class} finding`), sentenceList(finding.advice, "ol")]);
}

/** @param {Verdict} verdict */
function runFacts({ process, sampling, scan, overhead_percent: overhead, ledger, from_seconds: from, seconds }) {
	const started = new Date(1000 * process.started_unix_seconds).toJSON();

	return facts([
		["Started", process.started_unix_seconds > 0 && started && `${started.slice(0, 19).replace("T", " ")} UTC`],
		["Window", `${duration(from)} to ${duration(from + seconds)}`],
		["Allocator", process.allocator && `${process.allocator} ${process.allocator_version?.split("-")[0] ?? ""}${
			process.allocator === "jemalloc" && !process.normally_on_jemalloc ? ", in place of the program's own" : ""}`],
		["Sampling", sampling.mode === "exact" ? "every block" : sampling.mode === "watched" ? "none: watched from outside" : `${count(sampling.samples)} samples`],
		["Scans", scan && `${scan.count}, which paused it for ${duration(scan.total_pause_seconds)} in all`],
		["Cost", `${overhead.toFixed(2)}% of CPU time${ledger.profiler ? ` and ${bytes(ledger.profiler)}` : ", outside the process"}`],
	]);
}

/** @param {View} view */
function nextSection({ recording: { verdict, reproduce, risks } }) {
	return section("next", "Next steps",
		card("What to do", adviceOf(verdict)),
		element("div", "halves cards",
			card("How to reproduce it", reproduce.map(step => [note(step.purpose), command(step.command)]), runFacts(verdict)),
			card("What this window could not rule out", sentenceList(risks))));
}
