import type { LanguageInput } from "@shikijs/core";

// A selection, because every grammar is part of the program, whether it is loaded or not.
const GRAMMARS: Record<string, LanguageInput> = {
  c: () => import("@shikijs/langs/c"),
  csharp: () => import("@shikijs/langs/csharp"),
  css: () => import("@shikijs/langs/css"),
  diff: () => import("@shikijs/langs/diff"),
  docker: () => import("@shikijs/langs/docker"),
  go: () => import("@shikijs/langs/go"),
  html: () => import("@shikijs/langs/html"),
  ini: () => import("@shikijs/langs/ini"),
  java: () => import("@shikijs/langs/java"),
  json: () => import("@shikijs/langs/json"),
  kotlin: () => import("@shikijs/langs/kotlin"),
  lua: () => import("@shikijs/langs/lua"),
  make: () => import("@shikijs/langs/make"),
  markdown: () => import("@shikijs/langs/markdown"),
  php: () => import("@shikijs/langs/php"),
  powershell: () => import("@shikijs/langs/powershell"),
  python: () => import("@shikijs/langs/python"),
  rust: () => import("@shikijs/langs/rust"),
  shellscript: () => import("@shikijs/langs/shellscript"),
  sql: () => import("@shikijs/langs/sql"),
  swift: () => import("@shikijs/langs/swift"),
  toml: () => import("@shikijs/langs/toml"),
  tsx: () => import("@shikijs/langs/tsx"),
  typescript: () => import("@shikijs/langs/typescript"),
  xml: () => import("@shikijs/langs/xml"),
  yaml: () => import("@shikijs/langs/yaml"),
};

const ALIASES: Record<string, string> = {
  bash: "shellscript",
  "c#": "csharp",
  "c++": "c",
  console: "shellscript",
  cpp: "c",
  cs: "csharp",
  dockerfile: "docker",
  golang: "go",
  javascript: "tsx",
  js: "tsx",
  jsonc: "json",
  jsx: "tsx",
  kt: "kotlin",
  makefile: "make",
  md: "markdown",
  mjs: "tsx",
  patch: "diff",
  ps1: "powershell",
  py: "python",
  rs: "rust",
  scss: "css",
  sh: "shellscript",
  shell: "shellscript",
  svelte: "html",
  svg: "xml",
  ts: "typescript",
  vue: "html",
  yml: "yaml",
  zsh: "shellscript",
};

export function findGrammar(language: string): { name: string; load: LanguageInput } | undefined {
  const name = ALIASES[language] ?? language;
  const load = GRAMMARS[name];
  return load && { name, load };
}
