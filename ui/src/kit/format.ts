import { language, t } from "../i18n";

const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function formatDuration(ms: number): string {
  const { seconds, minutes, hours } = t().time;
  const whole = (unit: number, within: number) => Math.floor((ms % within) / unit);
  if (ms < 10 * SECOND) return seconds(Math.max(0, Math.round(ms / 100) / 10));
  if (ms < MINUTE) return seconds(whole(SECOND, MINUTE));
  if (ms < HOUR) return `${minutes(whole(MINUTE, HOUR))} ${seconds(whole(SECOND, MINUTE))}`;
  return `${hours(Math.floor(ms / HOUR))} ${minutes(whole(MINUTE, HOUR))}`;
}

export function formatAge(ms: number): string {
  const { age } = t().time;
  if (ms < MINUTE) return age.now;
  if (ms < HOUR) return age.minutes(Math.floor(ms / MINUTE));
  if (ms < DAY) return age.hours(Math.floor(ms / HOUR));
  return age.days(Math.floor(ms / DAY));
}

export function formatMoment(time: number): string {
  return new Date(time).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" });
}

export function formatCount(count: number): string {
  if (count < 1000) return String(count);
  return count < 1_000_000 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1_000_000).toFixed(1)}M`;
}

export function formatCost(dollars: number): string {
  return dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0] ?? "";
}

/** A path outside the folder stays whole, so that it is seen to be outside. */
export function relativePath(path: string, folder: string): string {
  const inside = folder !== "" && path.startsWith(folder) && /[/\\]/.test(path.charAt(folder.length));
  return inside ? path.slice(folder.length + 1) : path;
}
