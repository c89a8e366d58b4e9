// What changed within the selected window, and who changed it.

const MOVERS_SHOWN = 4;
/** Beside the greatest change of a term, anything less is not what the reader selected. */
const LEAST_MOVER_SHARE = 0.05;

/** Each way in which a site or a mapping can move RSS. @param {View} view @returns {Mover[]} */
function sourceChanges(view) {
	const { recording: { sites, mappings }, report, span } = view;

	return [
		...sites.map(site => ({ name: () => siteLink(view, site), what: "live blocks", change: span.change(site.curve) })),
		...sites.map(site => ({ name: () => siteLink(view, site), what: "free space that its blocks pin", change: span.change(site.pinned_curve) })),
		...mappings.map(mapping => ({ name: () => mappingLink(view, mapping), what: `a mapping: ${report.term_names[mapping.term]}`, change: span.change(mapping.curve) })),
	];
}

/** @param {Mover[]} movers @param {number} least */
function largestMovers(movers, least) {
	return movers.filter(({ change }) => Math.abs(change) >= Math.max(least, 1))
		.sort((one, other) => Math.abs(other.change) - Math.abs(one.change)).slice(0, MOVERS_SHOWN);
}

/** @param {string} title @param {Mover[]} movers @param {Child} remark */
function moverList(title, movers, remark) {
	return element("div", {}, element("h4", {}, title),
		element("ol", { class: "culprits", "aria-label": title }, movers.map(({ name, what, change }) =>
			element("li", {}, name(), element("span", "amount", signed(bytes)(change)), element("span", "callers", what)))),
		remark && note(remark));
}

/** @param {View} view */
function moversOf(view) {
	const { recording: { history }, report, span } = view;
	const terms = Object.entries(history.ledger).map(([term, curve]) =>
		({ term, name: () => element("span", {}, termLabel(report, term)), what: report.terms[term], change: span.change(curve) }))
		.sort((one, other) => Math.abs(other.change) - Math.abs(one.change));
	const greatest = Math.abs(terms[0].change);
	const sources = sourceChanges(view);
	const shown = largestMovers(sources, LEAST_MOVER_SHARE * greatest);
	const owned = sources.reduce((sum, { change }) => sum + Math.abs(change), 0);

	return element("div", "halves",
		moverList("Parts that changed most", largestMovers(terms, LEAST_MOVER_SHARE * greatest), greatest === 0 && "No change."),
		moverList("Sources that changed most", shown,
			owned < greatest / 2 ? `No recorded site or mapping accounts for most of the change in “${report.term_names[terms[0].term]}”.`
				: shown.length === 0 && (greatest === 0 ? "No change." : "The change is spread thinly over many sources.")));
}

/** @param {View} view */
function windowSummary(view) {
	const { recording, span } = view;
	const { history } = recording;
	const change = span.change(history.rss_bytes);
	const [from, to] = windowEnds(span);

	return [
		element("p", {}, `In these ${duration(span.to - span.from)}, RSS went from ${bytes(history.rss_bytes[span.first])} `,
			`to ${bytes(history.rss_bytes[span.last])}: `, element("b", {}, signed(bytes)(change)),
			change !== 0 && `, or ${signed(rate)(change / (span.to - span.from))}`, "."),
		moversOf(view),
		note("The verdict above is of the whole report. For this window's own:"),
		command(`${recording.window_command} --from ${from}s --to ${to}s`),
	];
}
