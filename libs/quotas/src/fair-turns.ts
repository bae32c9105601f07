interface Line {
  running: number;
  waiting: (() => void)[];
  /** When its last turn began, counted in turns. */
  lastTurn: number;
}

/** Shares a worker's slots. A free one goes to the waiting tenant that holds the fewest. */
export class FairTurns {
  private readonly lines = new Map<string, Line>();
  private busy = 0;
  private turns = 0;

  constructor(
    private readonly slots: number,
    private readonly onChange: (busy: number) => void,
  ) {}

  get isFull(): boolean {
    return this.busy >= this.slots;
  }

  /** Resolves, when the tenant's turn has come, to a function that ends it. Ending twice is harmless. */
  async take(tenant: string): Promise<() => void> {
    const line = this.lines.get(tenant) ?? { running: 0, waiting: [], lastTurn: 0 };
    this.lines.set(tenant, line);
    await new Promise<void>((begin) => {
      line.waiting.push(begin);
      this.fillSlot();
    });

    let hasEnded = false;
    return () => {
      if (hasEnded) return;
      hasEnded = true;
      line.running--;
      this.busy--;
      this.fillSlot();
    };
  }

  private fillSlot(): void {
    const next = this.isFull ? undefined : this.nextLine();
    if (next) {
      this.busy++;
      next.running++;
      next.lastTurn = ++this.turns;
      next.waiting.shift()?.();
    }
    this.onChange(this.busy);
  }

  private nextLine(): Line | undefined {
    return [...this.lines.values()]
      .filter(({ waiting }) => waiting.length > 0)
      .sort((a, b) => a.running - b.running || a.lastTurn - b.lastTurn)[0];
  }
}
