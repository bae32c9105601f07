import type { Readable } from 'node:stream';

const NEWLINE = 0x0a;

interface LineHandlers {
  maxBytes: number;
  onLine: (line: string) => void;
  /** Called once, as soon as a line is too long. Nothing more is read. */
  onOverflow: () => void;
}

/** Frames a stream from an untrusted peer, holding at most one bounded line in memory. */
export function readLines(stream: Readable, { maxBytes, onLine, onOverflow }: LineHandlers): void {
  let parts: Buffer[] = [];
  let size = 0;

  stream.on('data', function onData(chunk: Buffer) {
    for (let start = 0; start < chunk.length && !stream.destroyed;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      size += end - start;
      if (size > maxBytes) {
        parts = [];
        stream.off('data', onData);
        onOverflow();
        return;
      }
      parts.push(chunk.subarray(start, end));
      start = end + 1;
      if (newline === -1) return;

      const line = Buffer.concat(parts).toString();
      parts = [];
      size = 0;
      onLine(line);
    }
  });
}
