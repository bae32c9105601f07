// Each of bx's own lines begins with a label. Text from the code never does, whatever it holds.

import { cutText, endsOf } from '@bx/contract';

const LOOKS_LABELLED =
  /^[\s\p{Cf}]*(note|hint|error|output|saved for|the current goal|you were)\b.{0,80}[:：]/imu;
const LEAST_ROOM = 50;

export function labelled(label: string, text: string): string {
  return `${label}: ${text.replace(/\r\n|[\n\r\u2028\u2029]/g, '\n  | ')}`;
}

export function quoted(text: string): string {
  return text.replace(/^/gm, '| ');
}

export function quotedIfLabelled(text: string): string {
  return LOOKS_LABELLED.test(text) ? quoted(text) : text;
}

/** Labelled lines within `maxChars`. A cut may fall within a line, so what follows it is quoted. */
export function labelledSection(lines: string[], maxChars: number): string {
  const text = lines.join('\n');
  const [head, tail] = endsOf(text, maxChars);
  if (tail === undefined) return head;
  return `${cutText(text, maxChars).slice(0, -tail.length)}  | ${tail}`;
}

/** What a cell printed, within `room`. It is quoted only if a line could be taken for bx's. */
export function printedSection(
  printed: string,
  room: number,
  bytes?: number,
): { text: string; shown: string[] } {
  for (let chars = room - 'Output:\n'.length; ; chars = Math.floor(chars * 0.9)) {
    const cut = cutText(printed, chars, bytes);
    const text = LOOKS_LABELLED.test(cut)
      ? `Output, with | before each line:\n${quoted(cut)}`
      : `Output:\n${cut}`;
    if (text.length <= room || chars < LEAST_ROOM) return { text, shown: endsOf(printed, chars) };
  }
}
