const SAFE_PROTOCOLS = new Set(["http:", "https:", "mailto:"]);

/** The address, if it is absolute and of a kind that may be opened. */
export function safeAddress(href: string): string | undefined {
  if (!URL.canParse(href)) return undefined;
  const address = new URL(href);
  return SAFE_PROTOCOLS.has(address.protocol) ? address.href : undefined;
}
