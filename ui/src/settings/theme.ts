import { createStored } from "../state/storage";

export const [theme, setTheme] = createStored<"system" | "light" | "dark">("theme", "system");
