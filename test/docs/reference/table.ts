export function code(text: unknown) {
  return `\`${text}\``;
}

export function table(header: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.map((c) => c.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

export function sentences(...parts: (string | false | undefined)[]) {
  return parts.filter(Boolean).join('. ');
}
