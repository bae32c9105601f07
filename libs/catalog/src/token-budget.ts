/** The lines of the first items, for as long as they fit. */
export function takeWithin<T>(items: T[], line: (item: T) => string, maxTokens: number): string[] {
  const lines: string[] = [];
  let tokens = 0;
  for (const item of items) {
    const text = line(item);
    if ((tokens += estimateTokens(text) + 1) > maxTokens) break;
    lines.push(text);
  }
  return lines;
}

/** Tokenizers differ, but few give ASCII under 3.5 characters a token, or others under one. */
function estimateTokens(text: string): number {
  const ascii = text.replace(/\P{ASCII}/gu, '').length;
  return ascii / 3.5 + (text.length - ascii);
}
