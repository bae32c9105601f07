import { randomUUID } from 'node:crypto';
import type { CellFact, OutputStream, Printed } from '@bx/contract';
import { OutputCapture } from './output-capture.js';

/** What one cell prints. If it calls the other language, both kernels write here, in turns. */
export class CellOutput {
  /** A kernel writes it to both streams at the end of its turn. */
  readonly marker = randomUUID();
  readonly stdout: OutputCapture;
  readonly stderr: OutputCapture;

  constructor(onOutput?: (stream: OutputStream, text: string) => void) {
    this.stdout = new OutputCapture(this.marker, (text) => onOutput?.('stdout', text));
    this.stderr = new OutputCapture(this.marker, (text) => onOutput?.('stderr', text));
  }

  get ended(): Promise<unknown> {
    return Promise.all([this.stdout.ended, this.stderr.ended]);
  }

  reopen(): void {
    this.stdout.reopen();
    this.stderr.reopen();
  }

  close(): void {
    this.stdout.close();
    this.stderr.close();
  }

  read(facts?: CellFact[]): Printed & { facts?: CellFact[] } {
    const [out, err] = [this.stdout.read(), this.stderr.read()];
    const printedBytes = this.stdout.totalBytes + this.stderr.totalBytes;
    const cut = { code: 'output_cut', printedBytes } as const;
    const printed = { stdout: out.text, stderr: err.text };
    return out.isCut || err.isCut ? { ...printed, facts: [...(facts ?? []), cut] } : printed;
  }
}
