// A table that sorts by any column with a key, filters, and opens a row's details.

/** @template Row */
class Table {
	/** @param {TableOptions<Row>} options */
	constructor(options) {
		this.options = options;
		this.sortedBy = options.sortedBy ?? "";
		this.descending = true;
		this.most = options.most ?? Infinity;
		/** @type {(row: Row) => boolean} */
		this.matches = () => true;
		/** @type {Set<Row>} */
		this.opened = new Set();
		this.root = element("div", "table");
		this.render();
	}

	get columns() {
		return this.options.columns.filter(column => !column.hidden?.());
	}

	sortedRows() {
		const rows = this.options.rows.filter(this.matches);
		const key = this.columns.find(column => column.name === this.sortedBy)?.key;

		return !key ? rows : rows.sort((one, other) => {
			const [a, b] = [key(one), key(other)];
			const order = typeof a === "string" ? a.localeCompare(String(b)) : (a ?? -1) - Number(b ?? -1);

			return this.descending ? -order : order;
		});
	}

	/** Renders again, and gives the focus back. @param {string} control the `data-control` that has it */
	update(control = "") {
		const scrolled = this.root.firstElementChild?.scrollLeft ?? 0;

		this.render();
		this.root.firstElementChild?.scrollTo(scrolled, 0);
		refreshDrawings();
		[...this.root.querySelectorAll("button")].find(button => button.dataset.control === control)?.focus();
	}

	/** @param {Column<Row>} column */
	heading({ name, key, help, kind = "number" }) {
		const sorted = name === this.sortedBy;
		const onclick = () => {
			this.descending = sorted ? !this.descending : kind !== "text";
			this.sortedBy = name;
			this.update(name);
		};

		return element("th", { scope: "col", class: kind, title: help,
			"aria-sort": sorted && (this.descending ? "descending" : "ascending") },
		key ? element("button", { type: "button", "data-control": name, onclick }, name) : name);
	}

	/** @param {Row} row */
	line(row) {
		const { details, rows } = this.options;
		const control = `row ${rows.indexOf(row)}`;
		const open = this.opened.has(row);
		const onclick = () => {
			this.opened[open ? "delete" : "add"](row);
			this.update(control);
		};
		const cells = this.columns.map(({ name, cell, kind = "number" }, index) =>
			element(index ? "td" : "th", { class: kind, scope: !index && "row", "data-column": name,
				"data-sorted": name === this.sortedBy },
			index === 0 && details
				? element("button", { type: "button", class: "opener", "data-control": control,
					"aria-expanded": String(open), onclick }, cell(row))
				: cell(row)));

		return [element("tr", "row", cells),
			open && element("tr", "details", element("td", { colspan: cells.length }, details?.(row)))];
	}

	render() {
		const { label, most = Infinity } = this.options;
		const rows = this.sortedRows();
		const onclick = () => {
			this.most = this.most === most ? Infinity : most;
			this.update("more");
		};

		fill(this.root,
			element("div", "scroller", element("table", { "aria-label": label },
				element("thead", {}, element("tr", {}, this.columns.map(column => this.heading(column)))),
				element("tbody", {}, rows.filter((row, index) => index < this.most || this.opened.has(row))
					.map(row => this.line(row))))),
			rows.length === 0 && element("p", { class: "note", role: "status" }, "Nothing matches."),
			rows.length > most && element("button", { type: "button", class: "more", "data-control": "more", onclick },
				this.most === most ? `Show all ${rows.length}` : `Show the first ${most}`));
	}
}

/**
 * @template Row
 * @param {string} name @param {(row: Row) => Figure} key @param {Words} words @param {string} [help]
 * @returns {Column<Row>}
 */
function figureColumn(name, key, words, help) {
	return { name, key, help, cell: row => (key(row) === 0 ? element("span", "zero", words(0)) : words(key(row))) };
}
