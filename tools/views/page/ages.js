// How old a site's blocks are, and how old those that were freed got to be.

/** @param {ChartedSite} site */
function agesOf({ ages }) {
	/** @type {[string, "live_bytes" | "freed_bytes", string][]} */
	const kinds = [["Still live", "live_bytes", "--live"], ["Freed at that age", "freed_bytes", "--faint"]];
	const columns = kinds.map(([name, field, colourName]) => ({ name, field, colourName, total: sumOf(ages, band => band[field]) }))
		.filter(column => column.total > 0);
	const youngest = ages.findIndex(band => band.live_bytes + band.freed_bytes > 0);

	return columns.length > 0 && element("table", { class: "histogram ages", "aria-label": "Ages" },
		element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Age"),
			columns.map(({ name }) => element("th", { scope: "col", colspan: 2 }, name)))),
		element("tbody", {}, ages.map((band, index) => index >= youngest && element("tr", {},
			element("th", { scope: "row" }, index ? `${duration(ages[index - 1].under_seconds)} to ` : "under ", duration(band.under_seconds)),
			columns.map(({ field, colourName, total }) => [element("td", "wide", bar(band[field] / total, colourName)),
				element("td", { class: band[field] ? "number" : "number zero", "data-column": field }, bytes(band[field]))])))));
}
