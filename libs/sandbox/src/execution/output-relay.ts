import type { OutputStream, Printed } from '@bx/contract';

/** A cell that ends sooner than this pays nothing for streaming. */
const FIRST_DELAY_MS = 300;
const LONGEST_DELAY_MS = 3000;
const DELAY_GROWTH = 1.1;
/** Of each stream. The rest comes with the result. */
const MAX_STREAMED_CHARS = 100_000;

/** Publishes what a running cell prints, in batches that come less often the longer it prints. */
export class OutputRelay {
  private readonly all: Printed = { stdout: '', stderr: '' };
  private unpublished: Printed = { stdout: '', stderr: '' };
  private delayMs = FIRST_DELAY_MS;
  private timer: NodeJS.Timeout | undefined;
  private publishing = Promise.resolve();
  private closed = false;

  constructor(private readonly publish: (added: Printed, all: Printed) => Promise<void>) {}

  readonly write = (stream: OutputStream, text: string): void => {
    if (this.closed || this.all[stream].length >= MAX_STREAMED_CHARS) return;
    this.all[stream] += text;
    this.unpublished[stream] += text;
    this.timer ??= setTimeout(() => this.flush(), this.delayMs);
  };

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.publishing;
  }

  private flush(): void {
    const [added, all] = [this.unpublished, { ...this.all }];
    this.unpublished = { stdout: '', stderr: '' };
    this.timer = undefined;
    this.delayMs = Math.min(this.delayMs * DELAY_GROWTH, LONGEST_DELAY_MS);
    this.publishing = this.publishing
      .then(() => (this.closed ? undefined : this.publish(added, all)))
      // A later batch would show this one, which has no record. The result has all of it anyway.
      .catch(() => void (this.closed = true));
  }
}
