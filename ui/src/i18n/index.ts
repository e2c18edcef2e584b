import { createStored } from "../state/storage";
import { engines } from "./en/engines";
import { general } from "./en/general";
import { run } from "./en/run";
import { session } from "./en/session";
import { engines as enginesZh } from "./zh/engines";
import { general as generalZh } from "./zh/general";
import { run as runZh } from "./zh/run";
import { session as sessionZh } from "./zh/session";

export type Language = "en" | "zh";

const en = { ...general, ...engines, ...session, ...run };
const dictionaries: Record<Language, typeof en> = {
  en,
  zh: { ...generalZh, ...enginesZh, ...sessionZh, ...runZh },
};

export const [languageSetting, setLanguageSetting] = createStored<Language | "system">("language", "system");

export function language(): Language {
  const setting = languageSetting();
  if (setting !== "system") return setting;
  return navigator.language.startsWith("zh") ? "zh" : "en";
}

/** The dictionary of the current language. */
export function t(): typeof en {
  return dictionaries[language()];
}
