import { hostProcessors, type Processors } from './processors.js';

/** A tenant counts as present for this long after a turn, which spans a model's reply. */
const PRESENCE_MS = 10_000;
/** A tenant that is held back still begins a cell this often, so slow calls block nothing. */
const PACE_MS = 250;
const LOOK_AGAIN_MS = 10;

interface Line {
  running: number;
  waiting: (() => void)[];
  /** When its last turn began, counted in turns. */
  lastTurn: number;
  lastTurnAt: number;
}

/**
 * Shares a worker's slots. A free one goes to the waiting tenant that holds the fewest. There are
 * more slots than processors, so while those are busy, one that wants over its share of them waits.
 */
export class FairTurns {
  private readonly lines = new Map<string, Line>();
  private busy = 0;
  private turns = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly slots: number,
    private readonly onChange: (busy: number) => void,
    private readonly processors: Processors = hostProcessors(),
  ) {}

  get isFull(): boolean {
    return this.busy >= this.slots;
  }

  /** Resolves, when the tenant's turn has come, to a function that ends it. Ending twice is harmless. */
  async take(tenant: string): Promise<() => void> {
    const line = this.lines.get(tenant) ?? { running: 0, waiting: [], lastTurn: 0, lastTurnAt: 0 };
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
    const next = this.isFull ? undefined : this.waitingLines().find((one) => !this.isHeldBack(one));
    if (next) {
      this.busy++;
      next.running++;
      next.lastTurn = ++this.turns;
      next.lastTurnAt = performance.now();
      next.waiting.shift()?.();
    }
    clearTimeout(this.timer);
    if (!this.isFull && this.waitingLines().length > 0) {
      this.timer = setTimeout(() => this.fillSlot(), LOOK_AGAIN_MS);
    }
    this.onChange(this.busy);
  }

  private isHeldBack({ running, waiting, lastTurnAt }: Line): boolean {
    const now = performance.now();
    if (now - lastTurnAt >= PACE_MS) return false;
    const present = [...this.lines.values()].filter(
      (line) => line.running > 0 || now - line.lastTurnAt < PRESENCE_MS,
    ).length;
    const share = Math.ceil(this.processors.count / present);
    return present > 1 && running + waiting.length > share && this.processors.areBusy();
  }

  private waitingLines(): Line[] {
    return [...this.lines.values()]
      .filter(({ waiting }) => waiting.length > 0)
      .sort((a, b) => a.running - b.running || a.lastTurn - b.lastTurn);
  }
}
