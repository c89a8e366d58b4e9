// A table that sorts by any column with a key, filters, and opens a row's details.

/** With more, a narrow table puts each row's figures beneath its name. */
const MOST_COLUMNS_ON_A_PHONE = 4;

/** @template Row */
class Table {
	/** @param {TableOptions<Row>} options */
	constructor(options) {
		this.options = options;
		this.name = options.name ?? options.label.toLowerCase().replaceAll(" ", "-");
		this.showsAll = choices.has(`${this.name}.all`);
		this.search = "";
		/** @type {Set<Row>} */
		this.opened = new Set(options.rows.filter(row => options.details && choices.has(`${this.name}.open`, this.identify(row))));
		this.isWide = options.columns.length > MOST_COLUMNS_ON_A_PHONE;
		this.root = element("div", this.isWide ? "table wide" : "table");
		this.render();
	}

	/** @param {Row} row */
	identify(row) {
		return this.options.identify?.(row) ?? String(this.options.rows.indexOf(row));
	}

	/** The reader's choice, which is a column's name with a minus for descending; or else the usual. */
	get order() {
		const { sortedBy = "" } = this.options;
		const chosen = choices.get(`${this.name}.sort`) ?? "";
		const name = chosen.replace(/^-/, "");

		return this.columns.some(column => column.key && column.name === name) ? { name, descending: name !== chosen }
			: { name: typeof sortedBy === "string" ? sortedBy : sortedBy(), descending: true };
	}

	sortAsUsual() {
		remember(`${this.name}.sort`);
		this.render();
	}

	/** @param {Row} row @param {boolean} open */
	open(row, open) {
		this.opened[open ? "add" : "delete"](row);
		remember(`${this.name}.open`, ...[...this.opened].map(each => this.identify(each)));
		this.update(`row ${this.options.rows.indexOf(row)}`);
	}

	get columns() {
		return this.options.columns.filter(column => !column.hidden?.());
	}

	sortedRows() {
		const rows = this.options.rows.filter(row => !this.search || this.options.searched?.(row).toLowerCase().includes(this.search));
		const { name, descending } = this.order;
		const key = this.columns.find(column => column.name === name)?.key;

		return !key ? rows : rows.sort((one, other) => {
			const [a, b] = [key(one), key(other)];
			const order = typeof a === "string" ? a.localeCompare(String(b)) : (a ?? -1) - Number(b ?? -1);

			return descending ? -order : order;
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
		const { order } = this;
		const sorted = name === order.name;
		const onclick = () => {
			remember(`${this.name}.sort`, (sorted ? !order.descending : kind !== "text") ? `-${name}` : name);
			this.update(name);
		};

		return element("th", { scope: "col", class: kind, title: help,
			"aria-sort": sorted && (order.descending ? "descending" : "ascending") },
		key ? element("button", { type: "button", "data-control": name, onclick }, name) : name);
	}

	/** @param {Row} row */
	line(row) {
		const { details, rows } = this.options;
		const control = `row ${rows.indexOf(row)}`;
		const open = this.opened.has(row);
		const onclick = () => this.open(row, !open);
		const { order } = this;
		const cells = this.columns.map(({ name, cell, kind = "number" }, index) =>
			element(index ? "td" : "th", { class: kind, scope: !index && "row", "data-column": name,
				"data-sorted": name === order.name },
			index === 0 && details
				? element("button", { type: "button", class: "opener", "data-control": control,
					"aria-expanded": String(open), onclick }, cell(row))
				: cell(row)));

		return [element("tr", this.isWide ? "row figures" : "row", cells),
			open && element("tr", "details", element("td", { colspan: cells.length }, details?.(row)))];
	}

	render() {
		const { label, most = Infinity } = this.options;
		const rows = this.sortedRows();
		const onclick = () => {
			this.showsAll = !this.showsAll;
			remember(`${this.name}.all`, this.showsAll && "yes");
			this.update("more");
		};

		fill(this.root,
			element("div", "scroller", element("table", { "aria-label": label },
				element("thead", {}, element("tr", this.isWide ? "headings" : {}, this.columns.map(column => this.heading(column)))),
				element("tbody", {}, rows.filter((row, index) => this.showsAll || index < most || this.opened.has(row))
					.map(row => this.line(row))))),
			rows.length === 0 && element("p", { class: "note", role: "status" }, "Nothing matches."),
			rows.length > most && element("button", { type: "button", class: "more", "data-control": "more", onclick },
				this.showsAll ? `Show the first ${most}` : `Show all ${rows.length}`));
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
