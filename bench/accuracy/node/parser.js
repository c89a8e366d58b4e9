"use strict";

/** @param {number} count */
function parseRequest(count) {
	const fields = new Array(count);

	for (let field = 0; field < count; field++) fields[field] = { count, field };
	return fields;
}

module.exports = { parseRequest };
