import { hash } from 'node:crypto';

const MAX_ENTRIES = 50_000;

/** Work that is done once for each key, even if several ask at once. A failure is forgotten. */
export class Remembered<T> {
  private readonly results = new Map<string, Promise<T>>();

  of(key: unknown, work: () => Promise<T>): Promise<T> {
    const name = hash('sha256', JSON.stringify(key), 'base64');
    let result = this.results.get(name);
    if (!result) {
      if (this.results.size >= MAX_ENTRIES) this.results.clear();
      this.results.set(name, (result = work()));
      result.catch(() => this.results.delete(name));
    }
    return result;
  }
}
