// It is CommonJS so that its packages can be found through NODE_PATH, outside the repository.

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [js.configs.recommended, { languageOptions: { globals: globals.browser } }];
