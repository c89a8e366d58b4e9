// The types that the page's scripts share, and the parts of d3 and d3-flame-graph that they call.

type Words = (value: Figure) => string;
type Child = Node | string | number | false | null | undefined | Child[];

interface Attributes {
	onkeydown?: (event: KeyboardEvent) => void;
	[name: string]: string | number | boolean | null | undefined | ((event: any) => void);
}

/** The recording that is being shown. */
interface View {
	report: Documented;
	recording: Recording;
	span: Timespan;
	sitesByKey: Map<string, ChartedSite[]>;
	showSite(site: ChartedSite): void;
	showMapping(mapping: ChartedMapping): void;
}

/** A term or a source, and its change within a window. */
interface Mover {
	name(): Child;
	what: string;
	change: number;
}

interface ChartOptions {
	label: string;
	height: number;
	lines: { curve: Curve; style: uPlot.Series }[];
	/** For the values; bytes by default. */
	words?: Words;
	/** The scale reaches at least this high. */
	top?: number;
	/** Without axes. */
	bare?: boolean;
	/** Its time is not the recording's, so it shares no cursor. */
	alone?: boolean;
	/** Gets the point under the cursor, or else the window's last. */
	onPoint?(point: number): void;
	annotate?(plot: uPlot): void;
}

interface Band {
	term: string;
	inner: number[];
	outer: number[];
}

interface Column<Row> {
	name: string;
	kind?: "number" | "label" | "text" | "curve";
	help?: string;
	cell(row: Row): Child;
	key?(row: Row): Figure | string;
	hidden?(): boolean;
}

interface TableOptions<Row> {
	label: string;
	rows: Row[];
	columns: Column<Row>[];
	/** In the address, if the label is not this table's alone. */
	name?: string;
	/** The column, until the reader chooses one. */
	sortedBy?: string | (() => string);
	/** What the address calls a row; by default, its index. */
	identify?(row: Row): string;
	/** The text that a search looks through. */
	searched?(row: Row): string;
	/** How many rows show at first. */
	most?: number;
	details?(row: Row): Child;
}

interface TrialFigure {
	name: string;
	words: Words;
	of(trial: Trial): Figure;
	spreadOf(trial: Trial): Spread;
}

interface FlameTree {
	name: string;
	/** Of the calls that are folded into it. */
	names: string[];
	site: boolean;
	value: number;
	children: FlameTree[];
}

interface FlameFrame {
	data: FlameTree;
	/** 0 while a zoom hides it. */
	value: number;
	highlight?: boolean;
	parent: FlameFrame | null;
	children?: FlameFrame[];
	ancestors(): FlameFrame[];
}

interface FlameChart {
	width(pixels: number): this;
	cellHeight(pixels: number): this;
	minFrameSize(pixels: number): this;
	inverted(fromTop: boolean): this;
	transitionDuration(milliseconds: number): this;
	resetHeightOnZoom(reset: boolean): this;
	sort(compare: (one: FlameFrame, other: FlameFrame) => number): this;
	setLabelHandler(label: (frame: FlameFrame) => string): this;
	setDetailsHandler(show: (label: string | null) => void): this;
	setSearchMatch(matches: (frame: FlameFrame, term: string) => boolean): this;
	setSearchHandler(show: (found: FlameFrame[]) => void): this;
	setColorMapper(colour: (frame: FlameFrame) => string): this;
	search(term: string): void;
	findById(id: number): FlameFrame;
	zoomTo(frame: FlameFrame): void;
	resetZoom(): void;
}

interface FlameSelection {
	datum(tree: FlameTree): this;
	call(chart: FlameChart): this;
	selectAll(selector: string): this;
	interrupt(): this;
	classed(name: string, has: (frame: FlameFrame) => boolean): this;
}

declare const flamegraph: { default(): FlameChart };
declare const d3: { select(host: Element): FlameSelection };
