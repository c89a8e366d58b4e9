// Colours come from the style sheet, so that they follow the theme. No meaning rests on hue alone.

/** @typedef {"solid" | "rising" | "falling" | "crossed" | "level" | "upright" | "dotted"} Texture */

/** @type {Record<string, Texture>} */
const TERM_TEXTURES = {
	rounding: "upright",
	slab_waste: "rising",
	thread_cache: "crossed",
	dirty: "falling",
	muzzy: "level",
	untouched: "crossed",
	swapped: "rising",
	huge_pages: "upright",
	stacks: "level",
	other_anonymous: "dotted",
	unexplained: "dotted",
};

const TILE_PIXELS = 8;
/** @type {Record<Texture, number[][]>} Lines across one tile. */
const TEXTURE_LINES = {
	solid: [],
	rising: [[-1, 9, 9, -1], [-1, 1, 1, -1], [7, 9, 9, 7]],
	falling: [[-1, -1, 9, 9], [7, -1, 9, 1], [-1, 7, 1, 9]],
	crossed: [[0, 8, 8, 0], [0, 0, 8, 8]],
	level: [[0, 4.5, 8, 4.5]],
	upright: [[4.5, 0, 4.5, 8]],
	dotted: [[1, 2, 3, 2], [5, 6, 7, 6]],
};

const LINE_DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [4, 4], [14, 4]];

/** @type {Map<string, string>} Asking makes the browser work out the styles of all that is new. */
const knownColours = new Map();

/** @param {string} name of a CSS variable */
function colour(name) {
	const key = `${document.documentElement.dataset.theme} ${name}`;
	const value = knownColours.get(key) ?? getComputedStyle(document.documentElement).getPropertyValue(name).trim();

	knownColours.set(key, value);
	return value;
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
	return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {string} term of the ledger */
function termFill(term) {
	const side = Math.round(TILE_PIXELS * devicePixelRatio);
	const pen = penOf(element("canvas", { width: side, height: side }));

	pen.scale(side / TILE_PIXELS, side / TILE_PIXELS);
	pen.fillStyle = colour(`--${term}`);
	pen.fillRect(0, 0, TILE_PIXELS, TILE_PIXELS);
	pen.strokeStyle = colour("--texture");
	for (const [fromX, fromY, toX, toY] of TEXTURE_LINES[TERM_TEXTURES[term] ?? "solid"]) {
		pen.moveTo(fromX, fromY);
		pen.lineTo(toX, toY);
	}
	pen.stroke();
	return /** @type {CanvasPattern} */ (pen.createPattern(pen.canvas, "repeat"));
}

/** @param {number} width @param {(pen: CanvasRenderingContext2D, width: number, height: number) => void} paint */
function swatch(width, paint) {
	const canvas = element("canvas", { class: "swatch", "aria-hidden": "true" });

	canvas.style.width = `${width}px`;
	return drawn(canvas, () => {
		canvas.width = width * devicePixelRatio;
		canvas.height = 14 * devicePixelRatio;
		paint(penOf(canvas), canvas.width, canvas.height);
	});
}

/** @param {string} term */
function termSwatch(term) {
	return swatch(18, (pen, width, height) => {
		pen.fillStyle = termFill(term);
		pen.fillRect(0, 0, width, height);
	});
}

/** @param {Documented} report @param {string} term */
function termLabel(report, term) {
	return [termSwatch(term), report.term_names[term]];
}

/** One of six lines that differ in colour and in dashes. @param {number} index @returns {uPlot.Series} */
function lineStyle(index) {
	return {
		stroke: () => colour(`--line-${index % LINE_DASHES.length}`),
		dash: LINE_DASHES[(index + Math.floor(index / LINE_DASHES.length)) % LINE_DASHES.length]
			.map(length => length * devicePixelRatio),
		width: 2,
	};
}

/** @param {uPlot.Series} style from lineStyle */
function lineSwatch(style) {
	return swatch(26, (pen, width, height) => {
		pen.strokeStyle = /** @type {() => string} */ (style.stroke)();
		pen.lineWidth = 2 * devicePixelRatio;
		pen.setLineDash(style.dash ?? []);
		pen.moveTo(0, height / 2);
		pen.lineTo(width, height / 2);
		pen.stroke();
	});
}

/** @param {string} name of a CSS variable @returns {uPlot.Series} */
function areaStyle(name) {
	return { stroke: () => colour(name), fill: () => `${colour(name)}30`, width: 1.5 };
}
