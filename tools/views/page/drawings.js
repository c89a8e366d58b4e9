// What is drawn must be drawn again when its width or the theme changes.

/** @type {Map<HTMLElement, { draw(width: number): void, discard(): void, state: string }>} */
const drawings = new Map();

/**
 * @template {HTMLElement} Host
 * @param {Host} host
 * @param {(width: number) => void} draw
 * @param {() => void} discard called once the host has left the page
 */
function drawn(host, draw, discard = () => {}) {
	drawings.set(host, { draw, discard, state: "" });
	return host;
}

/** Call it after any change to the page. */
function refreshDrawings() {
	// All are measured before any is drawn, so that the browser lays the page out once.
	const measured = [...drawings].map(([host, drawing]) => ({ host, drawing, width: host.clientWidth }));

	for (const { host, drawing, width } of measured) {
		const state = `${width} ${document.documentElement.dataset.theme} ${devicePixelRatio}`;

		if (!host.isConnected) {
			drawing.discard();
			drawings.delete(host);
		} else if (width > 0 && state !== drawing.state) {
			drawing.state = state;
			drawing.draw(width);
		}
	}
}
