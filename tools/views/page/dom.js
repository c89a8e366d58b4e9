// The pieces that pages are made of. Strings only ever become text nodes and attribute values.

/** @param {Child} child @returns {(Node | string)[]} */
function nodesOf(child) {
	if (Array.isArray(child))
		return child.flatMap(nodesOf);
	if (child instanceof Node)
		return [child];
	return child ? [String(child)] : [];
}

/**
 * Children that are false, null, 0 or empty are left out, and so are attributes that are false.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes or its class
 * @param {...Child} children
 */
function element(tag, attributes = {}, ...children) {
	const made = document.createElement(tag);

	for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
		if (typeof value === "function")
			made.addEventListener(name.slice("on".length), value);
		else if (value !== false && value != null)
			made.setAttribute(name, String(value));
	}
	made.append(...nodesOf(children));
	return made;
}

/** @param {Element} parent @param {...Child} children */
function fill(parent, ...children) {
	parent.replaceChildren(...nodesOf(children));
}

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Sets every second part of a split text apart. @param {string[]} parts @param {(part: string) => Child} matched @param {(part: string) => Child} rest */
function alternate(parts, matched, rest = part => part) {
	return parts.map((part, index) => (index % 2 ? matched(part) : rest(part)));
}

/** So that no line ends at a hyphen or before a unit. @param {string} text @param {RegExp} words */
function unbroken(text, words) {
	return alternate(text.split(words), word => element("span", "unbroken", word));
}

/** Sets what stands between backticks as code. @param {string} text @returns {Child} */
function prose(text) {
	return alternate(String(text).split(/`([^`]+)`/),
		code => element("code", {}, unbroken(code, /(\S+)/)),
		words => unbroken(words, /(\(?\d[\d.]* (?:[KMGT]iB|B|m?s|min|h)\b[\w/.,:;)]*)/));
}

/** @param {string[]} sentences @param {"ul" | "ol"} tag */
function sentenceList(sentences, tag = "ul") {
	return sentences.length > 0 &&
		element(tag, "sentences", sentences.map(text => element("li", {}, prose(text))));
}

/** @param {...Child} children */
function note(...children) {
	return element("p", "note", children);
}

/** @param {string} id @param {string} title @param {...Child} children */
function section(id, title, ...children) {
	return element("section", { id, "aria-labelledby": `${id}-title`, "data-title": title },
		element("h2", { id: `${id}-title` }, title), children);
}

/** @param {string} title @param {...Child} children */
function card(title, ...children) {
	return element("div", "card", title && element("h3", {}, title), children);
}

/** @param {string} name @param {Child} value @param {Child} detail @param {boolean} alarming */
function tile(name, value, detail = "", alarming = false) {
	return element("div", { class: alarming ? "tile alarming" : "tile", "data-figure": name },
		element("dt", {}, name), element("dd", "value", value), element("dd", "detail", detail));
}

/** @param {[string, Child][]} pairs those without a value are left out */
function facts(pairs) {
	return element("dl", "facts", pairs.map(([name, value]) =>
		value && [element("dt", {}, name), element("dd", {}, value)]));
}

/** @param {string} cause */
function badge(cause) {
	return element("span", { class: "badge", "data-cause": cause }, cause);
}

/** @param {number} share from 0 to 1 @param {string} colour a CSS variable's name */
function bar(share, colour = "--live") {
	const filled = element("span");

	filled.style.width = `${100 * Math.min(Math.max(share || 0, 0), 1)}%`;
	filled.style.background = `var(${colour})`;
	return element("span", { class: "bar", "aria-hidden": "true" }, filled);
}

/** @param {string} text */
function command(text) {
	const code = element("code", {}, unbroken(text, /(\S+)/));
	const copy = element("button", { type: "button", "aria-label": `Copy ${text}`, onclick() {
		getSelection()?.selectAllChildren(code);
		// Where the clipboard is closed to the page, the selection is left for Ctrl-C.
		navigator.clipboard?.writeText(text).then(() => fill(copy, "Copied"), () => {});
	} }, "Copy");

	return element("div", "command", code, copy);
}

/**
 * Buttons of which one is pressed. `choose` is called at once, and at each press.
 * @param {string} choice its name in the address
 * @param {string} label @param {string[]} names @param {number} usual
 * @param {(index: number) => void} choose
 */
function switcher(choice, label, names, usual, choose) {
	const press = (/** @type {number} */ index) => {
		buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(i === index)));
		choose(index);
	};
	/** @type {HTMLElement[]} */
	const buttons = names.map((name, index) => element("button", { type: "button", onclick() {
		remember(choice, index !== usual && name);
		press(index);
		refreshDrawings();
	} }, name));

	press(rememberedIndex(choice, names, usual));
	return element("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {string} choice its name in the address @param {string} label
 * @param {(text: string) => void} search gets the text in lower case, at once if the address has one
 */
function searchBox(choice, label, search) {
	const oninput = () => {
		remember(choice, box.value);
		search(box.value.trim().toLowerCase());
	};
	const box = element("input", { type: "search", placeholder: label, "aria-label": label, value: choices.get(choice), oninput });

	if (box.value)
		search(box.value.trim().toLowerCase());
	return box;
}

/** @param {() => void} onclick @param {Child} name */
function linkTo(onclick, name) {
	return element("button", { type: "button", class: "link", onclick }, name);
}

/** Lets a line end between the parts of a qualified name or a path, and nowhere within one. @param {string} name */
function breakable(name) {
	return name.split(name.includes("/") ? /(?<=\/)/ : /(?<=::|[.<(])/).map((part, index) => [index > 0 && element("wbr"), part]);
}

/** @param {string} name */
function nameOf(name) {
	return element("span", { class: "function", title: name }, breakable(shortened(name)));
}

/** Where there is no room, the directory gives way, so that the file and the line stay. @param {Frame} frame */
function placeOf(frame) {
	const place = framePlace(frame);
	const [, directory, file, line] = /^(.*\/)?(.*?)(:\d+)?$/s.exec(place) ?? [];

	return element("span", "site", nameOf(frameName(frame)), " ",
		place && element("span", { class: "place", title: place },
			directory && element("span", "directory", element("bdi", { dir: "ltr" }, directory)), element("span", "file", file), line && element("span", "line", line)));
}
