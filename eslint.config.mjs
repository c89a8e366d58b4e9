import js from "@eslint/js";
import globals from "globals";

export default [
	js.configs.recommended,
	{
		linterOptions: { reportUnusedDisableDirectives: "error" },
		rules: {
			eqeqeq: ["error", "smart"],
			"no-var": "error",
			"prefer-const": "error",
			"no-unused-vars": ["error", { argsIgnorePattern: "^_", caughtErrors: "none" }],
		},
	},
	{
		ignores: ["tools/views/page/**"],
		languageOptions: { globals: globals.node },
	},
	{
		files: ["**/*.js"],
		ignores: ["tools/views/page/**"],
		languageOptions: { sourceType: "commonjs" },
	},
	{
		// The page's scripts are joined into one, so tsc, which sees them all, checks their names.
		files: ["tools/views/page/**/*.js"],
		languageOptions: { sourceType: "script" },
		rules: {
			"no-undef": "off",
			"no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }],
			// Names from a recording must stay text.
			"no-restricted-properties": [
				"error",
				{ property: "innerHTML" },
				{ property: "outerHTML" },
				{ property: "insertAdjacentHTML" },
			],
		},
	},
	{
		// These hand functions to the browser.
		files: ["tests/report/**"],
		languageOptions: { globals: globals.browser },
	},
];
