/** One cell goes on each look, so that the next look sees the memory that it has freed. */
const LOOK_EVERY_MS = 250;

type GiveUp = () => void;

/** The waiting cells that keep a stopped sandbox here. One that gives it up is resumed by replay. */
export class RestingCells {
  /** Oldest first. */
  private readonly cells = new Set<GiveUp>();
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly isShortOfMemory: () => boolean) {}

  /** Returns a function that takes the cell off the list again. */
  add(giveUp: GiveUp): () => void {
    if (this.isClosed) giveUp();
    else this.cells.add(giveUp);
    this.timer ??= setInterval(() => this.look(), LOOK_EVERY_MS).unref();
    return () => void this.cells.delete(giveUp);
  }

  /** False if no cell rests here. */
  giveUpOldest(): boolean {
    const [oldest] = this.cells;
    if (oldest && this.cells.delete(oldest)) oldest();
    return !!oldest;
  }

  /** Gives up every sandbox, and that of any cell which rests later. */
  close(): void {
    this.isClosed = true;
    while (this.cells.size > 0) this.giveUpOldest();
  }

  private look(): void {
    if (this.cells.size === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
    } else if (this.isShortOfMemory()) {
      this.giveUpOldest();
    }
  }
}
