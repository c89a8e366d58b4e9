"use strict";

/** @param {number} count */
function renderRows(count) {
	const rows = new Array(count);

	for (let row = 0; row < count; row++) rows[row] = { count, row };
	return rows;
}

module.exports = { renderRows };
