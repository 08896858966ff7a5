import js from "@eslint/js";
import angular from "angular-eslint";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: [".angular", "dist", "src/app/api/generated.ts"] },
  {
    files: ["**/*.ts"],
    extends: [js.configs.recommended, typescript.configs.strict, typescript.configs.stylistic],
    rules: { eqeqeq: "error" },
  },
  {
    files: ["src/**/*.ts"],
    ignores: ["**/*.spec.ts"],
    extends: [typescript.configs.recommendedTypeCheckedOnly, angular.configs.tsRecommended],
    languageOptions: { parserOptions: { projectService: true } },
    processor: angular.processInlineTemplates,
    rules: {
      "@angular-eslint/prefer-on-push-component-change-detection": "error",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-extraneous-class": ["error", { allowWithDecorator: true }],
      // Users' data reaches the page, so it goes in as text only.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "bypassSecurityTrustHtml"].map((property) => ({
          property,
        })),
      ],
    },
  },
  {
    files: ["src/app/**/*.html"],
    extends: [angular.configs.templateRecommended, angular.configs.templateAccessibility],
  },
);
