import type { FairTurns } from '@bx/governance';
import type { MemoryRoom } from './memory-room.js';
import type { RestingCells } from './resting-cells.js';

/** What a cell holds on its worker: a turn and memory while it runs, or a place among those that rest. */
export class CellPlace {
  private readonly displacement = new AbortController();
  private release: (() => void) | undefined;
  private memoryBytes = 0;
  private releaseMemory: (() => void) | undefined;
  private hasLeft = false;
  private restingSince: number | undefined;
  private restedMs = 0;

  constructor(
    private readonly tenant: string,
    private readonly turns: FairTurns,
    private readonly resting: RestingCells,
    private readonly memory: MemoryRoom,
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
    else if (this.memoryBytes > 0) await this.takeMemory(this.memoryBytes);
  }

  /** For a cell that has its turn. After a rest, `takeTurn` waits for the same amount again. */
  async takeMemory(bytes: number, signal?: AbortSignal): Promise<void> {
    this.memoryBytes = bytes;
    this.releaseMemory = await this.memory.take(bytes, signal);
    if (this.hasLeft) this.releaseMemory();
  }

  rest(): void {
    if (this.hasLeft) return;
    this.restingSince = performance.now();
    this.release?.();
    this.release = this.resting.add(() => this.displacement.abort());
    this.releaseMemory?.();
  }

  leave(): void {
    this.hasLeft = true;
    this.release?.();
    this.releaseMemory?.();
  }
}
