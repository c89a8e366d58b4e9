// Before and after: later recordings against the first, and the results of tuning.

/** @param {string} name @param {Figure} before @param {Figure} after @param {Words} words @param {string} remark */
function changeTile(name, before, after, words, remark = "") {
	const change = before && typeof after === "number" ? signed(percent)(after / before - 1) : "";

	return tile(name, [element("span", "before", words(before)), " → ", words(after)],
		[change, remark].filter(Boolean).join(", "));
}

/** @param {Documented} report */
function comparisonSection({ recordings, tunings }) {
	return (recordings.length > 1 || tunings.length > 0) && section("comparison", "Before and after",
		tunings.map(tuningCard));
}
