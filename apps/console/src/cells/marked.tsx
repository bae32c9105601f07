import type { ReactNode } from 'react';
import { revealHidden } from '../ui/reveal-hidden.js';

/** Text with a figure marked wherever it stands alone: the 12 of "12 rows", not that of 3.125. */
export function Marked({ text, mark }: { text: string; mark?: string }): ReactNode {
  const shown = revealHidden(text);
  if (!mark) return shown;

  const literal = mark.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return shown
    .split(new RegExp(`(?<!\\d\\.?)(${literal})(?!\\.?\\d)`))
    .map((part, place) => (place % 2 ? <mark key={place}>{part}</mark> : part));
}
