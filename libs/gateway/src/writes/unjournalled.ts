import type { treeWrites } from '@bx/journal';

type Earlier = treeWrites.EarlierWrite;

/** What a rehearsal has done, of which the journal knows nothing. */
export class Unjournalled {
  /** The failed cells' writes that it has repeated. */
  readonly repairedIds = new Set<string>();
  private readonly writes: Earlier[] = [];
  /** The places of the writes with each fingerprint or record key. */
  private readonly places = new Map<string, number[]>();

  add(write: Earlier): void {
    for (const hash of [write.fingerprint, write.recordKey]) {
      if (!hash) continue;
      const places = this.places.get(hash) ?? [];
      places.push(this.writes.length);
      this.places.set(hash, places);
    }
    this.writes.push(write);
  }

  /** Oldest first. */
  relatedTo(hashes: string[]): Earlier[] {
    const places = new Set([...new Set(hashes)].flatMap((hash) => this.places.get(hash) ?? []));
    return [...places].sort((a, b) => a - b).flatMap((place) => this.writes[place] ?? []);
  }
}
