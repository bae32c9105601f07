import { createHash, type Hash } from 'node:crypto';
import type { Stream } from '../guest/bridge.js';

/** So many writes go out at once, and survive even if the thread has to be killed. */
const UNBUFFERED_WRITES = 500;
const BUFFER_CHARS = 16_384;

/** A cell's printing, on its way to the main thread. */
export class Output {
  private readonly held = { stdout: '', stderr: '' };
  private writes = 0;
  private printed: Hash | undefined;

  constructor(private readonly send: (stream: Stream, text: string) => void) {}

  write(stream: Stream, text: string): void {
    if (stream === 'stdout') (this.printed ??= createHash('sha256')).update(text);
    this.held[stream] += text;
    if (++this.writes <= UNBUFFERED_WRITES || this.held[stream].length > BUFFER_CHARS) this.flush();
  }

  /** Of standard output so far, to which a resumed cell is held. Takes that of Python's. */
  digest(beside = ''): string | undefined {
    const hash = this.printed?.copy() ?? (beside ? createHash('sha256') : undefined);
    return hash?.update(beside).digest('hex').slice(0, 32);
  }

  flush(): void {
    for (const stream of ['stdout', 'stderr'] as const) {
      if (this.held[stream]) this.send(stream, this.held[stream]);
      this.held[stream] = '';
    }
  }
}
