// Quantities in words, as stats/units.c has them.

const NOTHING = "–";
const LONGEST_NAME = 110;
const DECIMALS = [0, 1].map(digits => new Intl.NumberFormat("en", {
	minimumFractionDigits: digits,
	maximumFractionDigits: digits,
	roundingMode: "halfEven",
	useGrouping: false,
}));

/** @param {number} value */
function threeFigures(value) {
	return DECIMALS[Math.abs(value) < 99.95 ? 1 : 0].format(value);
}

/** @param {(value: number) => string} words @returns {Words} */
function orNothing(words) {
	return value => (typeof value === "number" && Number.isFinite(value) ? words(value) : NOTHING);
}

const bytes = orNothing(value => {
	const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
	let unit = 0;

	for (; Math.abs(value) >= 1023.5 && unit < 5; unit++)
		value /= 1024;
	return `${unit ? threeFigures(value) : Math.round(value)} ${units[unit]}`;
});

const duration = orNothing(seconds => {
	if (Math.abs(seconds) < 0.00995)
		return `${Number((seconds * 1000).toPrecision(2))} ms`;
	if (Math.abs(seconds) < 0.9995)
		return `${Math.round(seconds * 1000)} ms`;
	if (Math.abs(seconds) < 120)
		return `${threeFigures(seconds)} s`;
	if (Math.abs(seconds) < 7200)
		return `${threeFigures(seconds / 60)} min`;
	return Math.abs(seconds) < 172800 ? `${threeFigures(seconds / 3600)} h`
		: `${threeFigures(seconds / 86400)} days`;
});

const count = orNothing(value => {
	if (Math.abs(value) < 9999.5)
		return String(Math.round(value));
	if (Math.abs(value) < 999500)
		return `${threeFigures(value / 1e3)}k`;
	return Math.abs(value) < 9.995e8 ? `${threeFigures(value / 1e6)}M` : `${threeFigures(value / 1e9)}G`;
});

/** Per second, minute, hour or day: whichever gives a figure worth reading. */
const rate = orNothing(bytesPerSecond => {
	/** @type {[number, string][]} */
	const spans = [[1, "s"], [60, "min"], [3600, "h"], [86400, "day"]];
	const [seconds, name] = spans.find(([span]) => Math.abs(bytesPerSecond) * span >= 102400) ?? spans[3];

	return `${bytes(bytesPerSecond * seconds)}/${name}`;
});

const bytesPerSecond = orNothing(value => `${bytes(value)}/s`);
/** For a figure of any size and no known unit. */
const plain = orNothing(value => (Math.abs(value) < 100 ? String(Number(value.toPrecision(3))) : count(value)));
const perSecond = orNothing(value => `${plain(value)}/s`);
const percent = orNothing(share => `${Math.abs(share) >= 0.0005 && Math.abs(share) < 0.0995 ? (100 * share).toFixed(1) : Math.round(100 * share) + 0}%`);

/** @param {Words} words */
function signed(words) {
	return orNothing(value => (value > 0 ? "+" : "") + words(value));
}

/** @template Item @param {Item[]} items @param {(item: Item) => number} of */
function sumOf(items, of) {
	return items.reduce((sum, item) => sum + of(item), 0);
}

/** @param {number[]} curve */
function lastOf(curve) {
	return curve[curve.length - 1];
}

/** @param {string} word */
function capitalised(word) {
	return word.charAt(0).toUpperCase() + word.slice(1);
}

/** @param {Frame} frame */
function frameName(frame) {
	if (frame.function)
		return frame.function;
	return frame.offset ? `${frame.module}+0x${frame.offset.toString(16)}` : frame.module ?? "code with no stack";
}

/** C++ names run to pages, so a long one loses its template arguments, and then its end. @param {string} name */
function shortened(name) {
	let depth = 0, short = "";

	if (name.length <= LONGEST_NAME)
		return name;
	for (const character of name) {
		depth -= Number(character === ">" && depth > 0);
		if (depth === 0)
			short += character === "<" ? "<…" : character;
		depth += Number(character === "<");
	}
	return short.length <= LONGEST_NAME ? short : `${short.slice(0, LONGEST_NAME - 1)}…`;
}

/** @param {Frame} frame */
function framePlace(frame) {
	if (frame.file)
		return frame.line ? `${frame.file}:${frame.line}` : frame.file;
	return frame.function ? frame.module ?? "" : "";
}

/** @param {Frame} frame */
function siteName(frame) {
	return `${frameName(frame)} ${framePlace(frame)}`.trim();
}

/** The same for each mention of one site, but also for namesakes in one file. @param {Frame} frame */
function siteKey(frame) {
	return JSON.stringify([frameName(frame), frame.module, frame.file]);
}
