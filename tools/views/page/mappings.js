// Memory outside the heap, by who mapped it.

const MAPPINGS_SHOWN = 4;

/** @param {Mapping} mapping */
function mappingPlace({ owner, name }) {
	return owner ? placeOf(owner) : element("span", "site", nameOf(name ?? "no known owner"));
}

/** @param {Mapping} mapping */
function mappingName(mapping) {
	const { owner, name, runtime, ended } = mapping;

	return element("span", "named", mappingPlace(mapping),
		element("span", "aside", breakable([owner && name, runtime, ended && "ended, never joined"].filter(Boolean).join(", "))));
}

/** @param {Mapping} mapping */
function mappingKey({ owner, name, kind }) {
	return [owner && siteName(owner), name, kind].filter(Boolean).join(" ");
}

/** Leads to the mapping's row. @param {View} view @param {Mapping} mapping */
function mappingLink(view, mapping) {
	const row = view.recording.mappings.find(each => mappingKey(each) === mappingKey(mapping));

	return row ? linkTo(() => view.showMapping(row), mappingPlace(mapping)) : mappingPlace(mapping);
}

/** A site that a non-heap finding names is a mapping's owner. @param {View} view @param {Frame} site */
function ownerLink(view, site) {
	const row = view.recording.mappings.find(({ owner }) => owner && siteKey(owner) === siteKey(site));

	return row ? linkTo(() => view.showMapping(row), placeOf(site)) : placeOf(site);
}

/** @param {View} view @param {ChartedMapping} mapping */
function mappingDetails(view, { owner, curve }) {
	return element("div", "halves",
		lineChart(view.span, { label: "Resident bytes of the mapping", height: 150, annotate: plot => drawEvents(plot, view.recording, false) },
			[{ name: "Resident", curve, style: areaStyle("--other_anonymous") }]),
		owner ? element("div", {}, element("h4", {}, "Mapped by, innermost first"), stackOf(view, owner)) : note("No call was seen to map this."));
}

/** @param {View} view */
function mappingsTable(view) {
	const { span, recording: { mappings, verdict } } = view;
	const finding = verdict.findings.find(each => each.class === "non-heap");

	return new Table({ label: "Mappings", rows: mappings, most: finding ? 2 * MAPPINGS_SHOWN : MAPPINGS_SHOWN,
		sortedBy: () => (!span.isWhole ? IN_WINDOW : finding?.bytes_per_second ? "Growth" : "Resident"),
		identify: mappingKey,
		searched: mapping => [mappingKey(mapping), mapping.runtime, mapping.owner && stackText(view, mapping.owner)].join(" "),
		details: mapping => mappingDetails(view, mapping),
		columns: [
			{ name: "Owner or name", kind: "text", cell: mappingName },
			{ name: "Over time", kind: "curve", help: "Resident bytes, each on its own scale", hidden: () => !HAS_CHARTS,
				cell: mapping => sparkline(span, "Resident bytes", mapping.curve, "--other_anonymous") },
			{ name: "Kind", kind: "label", key: mapping => mapping.kind, cell: mapping => mapping.kind },
			{ ...figureColumn(IN_WINDOW, mapping => span.change(mapping.curve), signed(bytes), "The change within the selected window; sorts by its size"),
				key: mapping => Math.abs(span.change(mapping.curve)), hidden: () => span.isWhole },
			figureColumn("Resident", mapping => mapping.resident_bytes, bytes, "At the end"),
			figureColumn("Growth", mapping => mapping.growth_bytes, signed(bytes), "Since the warm-up"),
			figureColumn("Count", mapping => mapping.count, count, "Mappings, or threads' stacks"),
		] });
}

/** @param {View} view @param {Table<ChartedMapping>} table */
function mappingsCard({ recording: { mappings, remainders, verdict: { copy_on_write: copies, process } } }, table) {
	return mappings.length > 0 && element("div", { class: "card long", id: "mappings" },
		element("h3", {}, process.allocator ? "Outside malloc's heap" : "Mappings"),
		table.root,
		remainders.mappings && note(prose(remainders.mappings)),
		copies && note(`${bytes(copies.copied_bytes)} that this process shared by fork was copied in ${duration(copies.seconds)}; `,
			`${bytes(copies.shared_bytes)} is still shared.`));
}
