import typescript from "typescript-eslint";

export default typescript.config(
    typescript.configs.strict,
    typescript.configs.stylistic,
    {
        files: ["src/**/*.{ts,tsx}"],
        extends: [typescript.configs.recommendedTypeChecked],
        languageOptions: { parserOptions: { projectService: true } },
    },
    {
        rules: {
            eqeqeq: ["error", "smart"],
            "no-restricted-syntax": [
                "error",
                {
                    selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|insertAdjacentHTML)$/]",
                    message: "Names in a profile must stay text.",
                },
            ],
        },
    },
);
