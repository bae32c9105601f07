import type { FairTurns } from '@bx/governance';
import type { RestingCells } from './resting-cells.js';

/** What a cell holds on its worker: a turn while it runs, or a place among those that rest. */
export class CellPlace {
  private readonly displacement = new AbortController();
  private release: (() => void) | undefined;
  private hasLeft = false;
  private restingSince: number | undefined;
  private restedMs = 0;

  constructor(
    private readonly tenant: string,
    private readonly turns: FairTurns,
    private readonly resting: RestingCells,
  ) {}

  /** Aborts when the worker needs the room that the cell's sandbox takes. */
  get displaced(): AbortSignal {
    return this.displacement.signal;
  }

  /** Reads like `performance.now()`, but stands still while the cell rests. */
  now(): number {
    return (this.restingSince ?? performance.now()) - this.restedMs;
  }

  async takeTurn(): Promise<void> {
    this.restedMs = performance.now() - this.now();
    this.restingSince = undefined;
    this.release?.();
    this.release = await this.turns.take(this.tenant);
    if (this.hasLeft) this.release();
  }

  rest(): void {
    if (this.hasLeft) return;
    this.restingSince = performance.now();
    this.release?.();
    this.release = this.resting.add(() => this.displacement.abort());
  }

  leave(): void {
    this.hasLeft = true;
    this.release?.();
  }
}
