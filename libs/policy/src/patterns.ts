/** `*` stands for any run of characters. The config schema allows no other special one but `.`. */
export function matchesPattern(pattern: string, name: string): boolean {
  if (!pattern.includes('*')) return pattern === name;
  if (pattern.indexOf('*') === pattern.length - 1) return name.startsWith(pattern.slice(0, -1));
  return new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`).test(name);
}

export function matchesAny(patterns: string[], name: string): boolean {
  return patterns.some((pattern) => matchesPattern(pattern, name));
}
