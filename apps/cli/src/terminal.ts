import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** Text from models, code and business systems must not be able to drive the terminal. */
export function plain(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');
}

export function styled(style: Style, text: string): string {
  return styleText(style, plain(text));
}

export function print(text = ''): void {
  process.stdout.write(`${text}\n`);
}

export function heading(text: string): void {
  print(`\n${styled(['bold', 'cyan'], text)}`);
}

export function indented(text: string): string {
  return plain(text)
    .trimEnd()
    .replace(/^(?=.)/gm, '  ');
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function table(rows: string[][]): string {
  const widths = rows[0]?.map((_cell, column) =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0)),
  );
  return rows
    .map((row) =>
      plain(row.map((cell, column) => cell.padEnd(widths?.[column] ?? 0)).join('  ')).trimEnd(),
    )
    .join('\n');
}
