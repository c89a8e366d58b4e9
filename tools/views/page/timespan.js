// The stretch of a recording that the reader has selected, which all its charts and tables follow.

class Timespan {
	/** @param {number[]} seconds the times of the points */
	constructor(seconds) {
		this.seconds = seconds;
		this.first = 0;
		this.last = seconds.length - 1;
		/** @type {Set<() => void>} */
		this.listeners = new Set();
	}

	get from() {
		return this.seconds[this.first];
	}

	get to() {
		return this.seconds[this.last];
	}

	get isWhole() {
		return this.first === 0 && this.last === this.seconds.length - 1;
	}

	/** @param {number} time */
	pointNear(time) {
		const distances = this.seconds.map(seconds => Math.abs(seconds - time));

		return distances.indexOf(Math.min(...distances));
	}

	/** Snaps to points, and keeps two at least. @param {number} from @param {number} to */
	select(from, to) {
		this.first = Math.max(Math.min(this.pointNear(Math.min(from, to)), this.seconds.length - 2), 0);
		this.last = Math.min(Math.max(this.pointNear(Math.max(from, to)), this.first + 1), this.seconds.length - 1);
		for (const listener of this.listeners)
			listener();
		refreshDrawings();
	}

	reset() {
		this.select(this.seconds[0], this.seconds[this.seconds.length - 1]);
	}

	/** @param {Curve | null} curve */
	change(curve) {
		return (curve?.[this.last] ?? 0) - (curve?.[this.first] ?? 0);
	}

	/** Calls it now, and after each selection. @param {() => void} listener */
	follow(listener) {
		this.listeners.add(listener);
		listener();
	}
}
