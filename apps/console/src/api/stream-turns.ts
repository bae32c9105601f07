/**
 * Lets a few streams be open at a time. While others wait, a stream's turn is cut short and it goes
 * to the back of the queue.
 */
export class StreamTurns {
  private readonly waiting = new Set<() => void>();
  private open = 0;

  constructor(
    private readonly maxOpen: number,
    private readonly turnMs: number,
  ) {}

  /** Calls `listen` in each turn, until it ends by itself or `stop` aborts. */
  async follow(listen: (turn: AbortSignal) => Promise<void>, stop: AbortSignal): Promise<void> {
    for (let wasCut = true; wasCut && !stop.aborted;) {
      await this.enter();
      const turn = new AbortController();
      const timer = setInterval(() => this.waiting.size > 0 && turn.abort(), this.turnMs);
      try {
        if (!stop.aborted) await listen(AbortSignal.any([stop, turn.signal]));
      } finally {
        clearInterval(timer);
        this.leave();
      }
      wasCut = turn.signal.aborted;
    }
  }

  private async enter(): Promise<void> {
    if (this.open < this.maxOpen) this.open++;
    else await new Promise<void>((admit) => this.waiting.add(admit));
  }

  private leave(): void {
    const [next] = this.waiting;
    if (!next) this.open--;
    else if (this.waiting.delete(next)) next();
  }
}
