// Who allocates how much, how soon it dies, and what survives.

const GROUPS_CHARTED = 5;
const GROUPS_SHOWN = 6;
const SHORT_LIVED_SECONDS = 1;

/** The groups' sum. Rates are of stretches of time, and each point gets its stretch's. @param {Timespan} span @param {Churn} churn @param {ChurnGroup[]} groups */
function rateCurve(span, churn, groups) {
	const rates = churn.rate_seconds.map((_, stretch) => sumOf(groups, group => group.rates[stretch]));

	return span.seconds.map(seconds => rates.at(churn.rate_seconds.findIndex(end => end >= seconds)) ?? null);
}

/** @param {ChurnGroup[]} groups */
function lifetimesOf(groups) {
	const sum = (/** @type {(group: ChurnGroup) => number} */ of) => sumOf(groups, of);
	const rows = groups[0].lifetimes.map(({ name }, index) =>
		({ name, amount: sum(group => group.lifetimes[index].bytes), colourName: "--slab_waste" }));
	const allocated = sum(group => group.allocated_bytes);
	const freed = sum(group => group.freed_bytes);
	const untimed = freed - sumOf(rows, row => row.amount);
	const live = Math.max(allocated - freed, 0);
	const timedShort = sum(group => sumOf(group.lifetimes, ({ under_seconds: bound, bytes: amount }) =>
		(bound !== null && bound <= SHORT_LIVED_SECONDS ? amount : 0)));
	const young = Math.min(Math.max(sum(group => group.short_lived_bytes) - timedShort - untimed, 0), live);
	const guessed = [{ name: "freed, not timed", amount: untimed }, { name: "live, likely short", amount: young }];

	rows.push(...guessed.filter(row => row.amount > allocated / 200).map(row => ({ ...row, colourName: "--slab_waste" })),
		{ name: "still live", amount: live - young, colourName: "--live" });
	return element("table", { class: "histogram", "aria-label": "Allocated bytes by lifetime" },
		element("tbody", {}, rows.map(({ name, amount, colourName }) => element("tr", amount ? {} : "zero",
			element("th", { scope: "row" }, name), element("td", "wide", bar(amount / allocated, colourName)),
			element("td", "number", bytes(amount)), element("td", "number", percent(Math.min(amount / allocated, 1)))))));
}

/** @param {View} view @param {ChurnGroup} group */
function groupDetails(view, group) {
	return element("div", "halves",
		element("div", {}, element("h4", {}, "Lifetimes"), lifetimesOf([group])),
		element("div", {}, element("h4", {}, "Its busiest line"), siteLink(view, group.site), callersOf(view, group.site),
			element("p", {}, prose(group.advice))));
}

/** @param {View} view @param {Churn} churn */
function groupsOf(view, churn) {
	const { span, recording } = view;

	return [
		lineChart(span, { label: `Allocation rate by ${churn.group}`, height: 170, words: bytesPerSecond,
			annotate: plot => drawEvents(plot, recording, false) },
		churn.groups.filter((group, index) => index < GROUPS_CHARTED && group.share >= churn.groups[0].share / 100)
			.map(group => ({ name: group.name, curve: rateCurve(span, churn, [group]) }))),
		new Table({ label: "Churn", name: `churn-${churn.group}`, identify: group => group.name, rows: churn.groups, sortedBy: "Share", most: GROUPS_SHOWN, details: group => groupDetails(view, group), columns: [
			{ name: capitalised(churn.group), kind: "text", key: group => group.name, cell: group => element("span", "site", nameOf(group.name)) },
			{ name: "Of all bytes", kind: "curve", cell: group => bar(group.share) },
			figureColumn("Share", group => group.share, percent),
			figureColumn("Bytes", group => group.bytes_per_second, bytesPerSecond),
			figureColumn("Blocks", group => group.allocations_per_second, perSecond),
			figureColumn("Short-lived", group => group.short_lived_share, percent, "Freed within a second, or likely to be"),
			figureColumn("Long-lived", group => group.surviving_bytes, bytes, "Not freed within a second, though it may have been since"),
		] }).root,
	];
}

/** @param {View} view */
function rateCard(view) {
	const groupings = view.recording.churn;
	const groups = element("div");

	return element("div", "card long",
		element("div", "toolbar", element("h3", {}, "Allocation rate"),
			switcher("churn.by", "Group by", groupings.map(churn => capitalised(churn.group)), 0,
				index => fill(groups, groupsOf(view, groupings[index])))),
		groups);
}

/** When ages were last counted, if that was well before the end. @param {Chronicle} history */
function staleCount({ surviving_bytes: curve, seconds }) {
	const counted = seconds[curve?.findLastIndex(value => value !== null) ?? -1];

	return counted < 0.8 * lastOf(seconds) && duration(counted);
}

/** @param {View} view */
function survivorsCard({ span, recording }) {
	const curve = recording.history.surviving_bytes;

	return curve && card(`Survivors: the blocks that are live at ${staleCount(recording.history) || "the end"}`,
		lineChart(span, { label: "The blocks that are live at the end, by when they were allocated", height: 140,
			annotate: plot => drawEvents(plot, recording, false) },
		[{ name: "Allocated by then", curve, style: areaStyle("--live") }]),
		note("Of malloc's blocks. A steady climb means that some of every moment's allocations stay."));
}

/** @param {View} view */
function churnSection(view) {
	const [churn] = view.recording.churn;
	const stale = staleCount(view.recording.history);

	return section("churn", "Churn",
		element("p", "lead", prose(churn.summary.join(" "))),
		churn.groups.length > 0 && [rateCard(view),
			element("div", "halves cards", card("Lifetimes, by bytes allocated", lifetimesOf(churn.groups),
				stale && note(`Lifetimes were last timed at ${stale}, and later frees are taken to be like those.`)), survivorsCard(view))]);
}
