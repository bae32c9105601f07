import type { ReplyListener } from './model/model-exchange.js';
import { visibleSoFar } from './reply/reasoning.js';
import type { RunState } from './run-state.js';

const FLUSH_MS = 100;

/** Turns a reply into `text` events as it arrives, a few a second, without its reasoning. */
export class TextRelay implements ReplyListener {
  private received = '';
  private shown = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly state: RunState,
    private readonly step: number,
  ) {}

  onText(text: string): void {
    this.received += text;
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  onRetry(): void {
    this.received = '';
    this.flush();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { step } = this;
    const visible = visibleSoFar(this.received);
    const isWithdrawn = !visible.startsWith(this.shown);
    const text = isWithdrawn ? visible : visible.slice(this.shown.length);
    this.shown = visible;

    const events = [
      ...(isWithdrawn ? [{ type: 'text.reset', step } as const] : []),
      ...(text ? [{ type: 'text', step, text } as const] : []),
    ];
    // If this cannot be stored, neither can the step, and that reports the cause.
    if (events.length > 0) this.state.emit(...events).catch(() => undefined);
  }
}
