// Who holds a leak, or where it was lost, from `heapwhy run --scan`.

/** @param {View} view @param {Child} root @param {Step[]} steps */
function chainOf(view, root, steps) {
	return element("ol", "chain",
		root && element("li", "root", root),
		steps.map(step => element("li", step.direct === false ? "indirect" : {}, siteLink(view, step),
			element("span", "callers", `${bytes(step.bytes)} in ${count(step.blocks)} ${step.blocks === 1 ? "block" : "blocks"}`))));
}

/** @param {Retainer} retainer */
function rootOf({ root, variable, mapped_by: mapper, module, offset, summary, bytes: amount }) {
	if (root === "javascript") return [summary.replaceAll("`", ""), " ", element("span", "callers", `holds ${bytes(amount)}`)];

	const name = variable ?? mapper ?? (module && `${module}+0x${(offset ?? 0).toString(16)}`);

	return [root, " ", name && element("span", "function", shortened(name)), element("span", "callers", `holds ${bytes(amount)}`)];
}

/** @param {View} view @param {Holding} holding of a finding or a site */
function retainersOf(view, { retainers, lost_chain: lost }) {
	return [
		retainers?.length && [element("h4", {}, "Held by"), retainers.map(retainer => chainOf(view, rootOf(retainer), retainer.chain))],
		lost?.length && [element("h4", {}, "Lost: nothing points to the first of these"), chainOf(view, null, lost)],
	];
}

/** A leak's own, or else those of the whole heap that lead through the site. @param {View} view @param {ChartedSite} site @returns {Holding} */
function holdingOf(view, site) {
	const { findings, scan } = view.recording.verdict;
	const leaking = findings.flatMap(finding => finding.sites).find(other => other.retainers && rowOf(view, other) === site);

	return leaking ?? { retainers: scan?.retainers.filter(({ chain }) => chain.some(step => rowOf(view, step) === site)) };
}
