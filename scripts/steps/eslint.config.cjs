const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: [".*/", "**/dist/", "**/build/", "**/gen/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node }, parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] },
  },
  // ESLint does not see that JSX uses a component.
  { files: ["**/*.jsx"], rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]" }] } },
  // QuickJS runs these as scripts in one scope, and Python calls what they declare.
  {
    files: ["nsp_server/expression/sandbox/*.js"],
    languageOptions: { sourceType: "script", globals: { InternalError: "readonly" } },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["tests/targets/v8/warehouse.js"], languageOptions: { globals: { warehouse: "readonly" } } },
];
