/** Errs on the high side: digits and letters outside ASCII take more tokens than English does. */
export function estimateTokens(text: string): number {
  const digits = text.length - text.replace(/\d/g, '').length;
  const foreign = text.length - text.replace(/\P{ASCII}/gu, '').length;
  return Math.ceil(foreign + digits / 1.5 + (text.length - foreign - digits) / 3.5);
}
