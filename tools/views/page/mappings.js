// Memory outside the heap, by who mapped it.

const MAPPINGS_SHOWN = 4;

/** @param {Mapping} mapping */
function mappingName({ owner, name, runtime, ended }) {
	return [owner ? placeOf(owner) : element("span", "site function", name ?? "no known owner"),
		element("span", "aside", [owner && name, runtime, ended && "ended, never joined"].filter(Boolean).join(", "))];
}

/** @param {View} view */
function mappingsCard(view) {
	const { mappings, copy_on_write: copies, findings } = view.recording.verdict;
	const finding = findings.find(each => each.class === "non-heap");

	return mappings.length > 0 && element("div", { class: "card long", id: "mappings" },
		element("h3", {}, "Outside malloc's heap"),
		new Table({ label: "Mappings", rows: mappings, most: finding ? 2 * MAPPINGS_SHOWN : MAPPINGS_SHOWN,
			sortedBy: finding?.bytes_per_second ? "Growth" : "Resident",
			details: ({ owner }) => (owner ? stackOf(view, owner) : note("No call was seen to map this.")),
			columns: [
				{ name: "Owner or name", kind: "text", cell: mappingName },
				{ name: "Kind", kind: "label", key: mapping => mapping.kind, cell: mapping => mapping.kind },
				figureColumn("Resident", mapping => mapping.resident_bytes, bytes),
				figureColumn("Growth", mapping => mapping.growth_bytes, signed(bytes), "Since the warm-up"),
				figureColumn("Count", mapping => mapping.count, count, "Mappings, or threads' stacks"),
			] }).root,
		copies && note(`${bytes(copies.copied_bytes)} that it shared by fork became its own in ${duration(copies.seconds)}; `,
			`${bytes(copies.shared_bytes)} is still shared.`));
}
