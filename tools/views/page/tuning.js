// What `heapwhy tune` measured: the winner against the program as it is, and every trial.

/** @param {Trial[]} trials @returns {TrialFigure[]} those that some trial has */
function trialFigures(trials) {
	/** @type {[string, "rss_bytes" | "peak_rss_bytes" | "cpu_seconds" | "load_seconds", Words][]} */
	const own = [["Steady RSS", "rss_bytes", bytes], ["Peak RSS", "peak_rss_bytes", bytes],
		["CPU time", "cpu_seconds", duration], ["Load's time", "load_seconds", duration]];
	const metrics = new Set(trials.flatMap(trial => Object.keys(trial.metrics ?? {})));
	/** @type {TrialFigure[]} */
	const figures = own.map(([name, field, words]) =>
		({ name, words, of: trial => trial[field], spreadOf: trial => trial.spread?.[field] }));

	for (const name of metrics)
		figures.push({ name, words: plain, of: trial => trial.metrics?.[name], spreadOf: trial => trial.spread?.metrics?.[name] });
	return figures.filter(figure => trials.some(trial => typeof figure.of(trial) === "number"));
}

/** @param {Trial} trial @param {TrialFigure} figure */
function withSpread(trial, { of, spreadOf, words }) {
	const spread = spreadOf(trial);
	const [low, high] = [words(spread?.low), words(spread?.high)];
	const unit = / \S+$/.exec(high)?.[0] ?? "";

	return [words(of(trial)), low !== high && element("span", "spread", `${unit && low.endsWith(unit) ? low.slice(0, -unit.length) : low}–${high}`)];
}

/** @param {Tuning} tuning @param {TrialFigure[]} figures */
function trialsTable(tuning, figures) {
	const { trials } = tuning;
	const best = tuning.best_of_all ?? tuning.best;
	const most = Math.max(...trials.map(trial => trial.rss_bytes ?? 0));

	return new Table({ label: "Trials", rows: trials, columns: [
		{ name: "Setting", kind: "text", key: trial => trial.name, cell: trial => [
			element("span", "function", trial.name), trial.name === best?.name && [" ", badge("best")],
			trial.status !== "ok" && [" ", badge(trial.status)],
			element("span", "callers", trial.problem ?? trial.reason)] },
		{ name: "Memory", kind: "curve", cell: trial => bar((trial.rss_bytes ?? 0) / most, trial.name === best?.name ? "--good" : "--live") },
		...figures.map(figure => ({ name: figure.name, key: figure.of, cell: (/** @type {Trial} */ trial) => withSpread(trial, figure) })),
		figureColumn("Runs", trial => trial.runs, count),
	] }).root;
}

/** @param {Tuning} tuning */
function tuningCard(tuning) {
	const { best_of_all: ofAll, best_native: native, trials } = tuning;
	const best = ofAll ?? tuning.best;
	const before = tuning.native?.status === "ok" ? tuning.native : tuning.reference ?? tuning.baseline;
	const figures = trialFigures(trials);

	return element("div", "card long tuning",
		element("h3", {}, `Tuning ${tuning.program ?? "the allocator"}`, element("span", "aside", tuning.name)),
		element("p", "lead", prose(tuning.summary)),
		best && before && [
			element("dl", "tiles", figures.map(figure => changeTile(figure.name, figure.of(before), figure.of(best), figure.words))),
			note(`From ${before.name} to ${best.name}, as the median of the runs.`),
			command(ofAll?.line_to_paste ?? tuning.line_to_paste),
			native && native.name !== best.name && [note("With no other allocator:"), command(native.line_to_paste)],
		],
		trialsTable(tuning, figures),
		note("Under each median is the range of its runs. ",
			trials.some(trial => Object.keys(trial.metrics ?? {}).length > 0) && "Of the load's own figures, a time with a unit is in milliseconds."),
		sentenceList(tuning.advice),
		tuning.notes.map(text => note(prose(text))));
}
