// The worker enforces the same limits. Here they fail the line that breaks them.
const MAX_BYTES = 16 * 1024 * 1024;
const MAX_NAMES = 1000;
const MAX_NAME_CHARS = 200;

/** `bx.shared` as JSON texts, outside the heap, and what this cell has changed. */
export class SharedTexts {
  private readonly changes = new Map<string, string | null>();

  constructor(readonly texts: Map<string, string>) {}

  takeChanges(): Record<string, string | null> | undefined {
    const changes = this.changes.size > 0 ? Object.fromEntries(this.changes) : undefined;
    this.changes.clear();
    return changes;
  }

  /** Takes in what Python has changed during this cell. */
  apply(changes: Record<string, string | null>): void {
    for (const [name, text] of Object.entries(changes)) {
      if (text === null) this.texts.delete(name);
      else this.texts.set(name, text);
    }
  }

  /** Returns why it cannot be done, if it cannot. */
  set(name: string, text: string | undefined): string | undefined {
    if (text === undefined) {
      if (this.texts.delete(name)) this.changes.set(name, null);
      return undefined;
    }

    const others = [...this.texts].filter(([other]) => other !== name);
    const bytes = others.reduce((sum, [, other]) => sum + Buffer.byteLength(other), 0);
    if (name.length > MAX_NAME_CHARS) return `A name may have ${MAX_NAME_CHARS} characters.`;
    if (others.length >= MAX_NAMES) return `bx.shared holds at most ${MAX_NAMES} values.`;
    if (bytes + Buffer.byteLength(text) > MAX_BYTES) {
      return `bx.shared holds at most ${MAX_BYTES / 2 ** 20} MB of JSON.`;
    }
    this.texts.set(name, text);
    this.changes.set(name, text);
    return undefined;
  }
}
