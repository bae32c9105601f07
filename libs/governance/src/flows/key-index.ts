import { crc32 } from 'node:zlib';
import type { Piece, Pieces } from './pieces.js';
import type { SeenValue } from './seen-values.js';
import { keyOf, wordKeysIn } from './spelling.js';

/** For the whole process. A piece that has been dropped is opened again. */
const MAX_BYTES = 32 * 2 ** 20;
const BYTES_PER_ENTRY = 400;

/** Sorted checksums of a piece's trusted values. They only say which piece is worth opening. */
const checksums = new Map<string, Uint32Array>();
let bytes = 0;

/** Finds values among the trusted fields of many pieces, and keeps only one of those open. */
export class KeyIndex {
  private readonly building = new Map<string, Promise<Uint32Array>>();
  private opened?: { name: string; values: Promise<Map<string, SeenValue[]>> };

  constructor(private readonly pieces: Pieces) {}

  /** Each piece that has some of the `wanted` keys, which the caller may strike off as it goes. */
  async *find(
    all: Piece[],
    wanted: Set<string>,
    isRuledOut: (piece: Piece, key: string) => boolean,
  ): AsyncGenerator<[Piece, Map<string, SeenValue[]>]> {
    const sums = new Map([...wanted].map((key) => [key, crc32(key)]));
    for (const piece of all) {
      if (wanted.size === 0) return;
      const held = checksums.get(this.pieces.nameOf(piece)) ?? (await this.build(piece));
      const likely = [...wanted].filter(
        (key) => includes(held, sums.get(key) ?? 0) && !isRuledOut(piece, key),
      );
      if (likely.length === 0) continue;
      const values = await this.open(piece);
      yield [piece, new Map(likely.map((key) => [key, values.get(key) ?? []]))];
    }
  }

  private build(piece: Piece): Promise<Uint32Array> {
    const name = this.pieces.nameOf(piece);
    const build = async (): Promise<Uint32Array> => {
      const keys = (await this.open(piece)).keys();
      return remember(name, Uint32Array.from(keys, (key) => crc32(key)).sort());
    };
    const built = this.building.get(name) ?? build().finally(() => this.building.delete(name));
    this.building.set(name, built);
    return built;
  }

  private open(piece: Piece): Promise<Map<string, SeenValue[]>> {
    const name = this.pieces.nameOf(piece);
    if (this.opened?.name !== name) {
      this.opened = { name, values: this.pieces.valuesOf(piece).then(byKey) };
    }
    return this.opened.values;
  }
}

/** One value for each field that has the same text, since rows repeat much. */
function byKey(values: SeenValue[]): Map<string, SeenValue[]> {
  const found = new Map<string, SeenValue[]>();
  const met = new Set<string>();
  for (const value of values) {
    const { trust, field, text } = value;
    if (trust !== 'trusted' || met.size === met.add(`${field}\n${text}`).size) continue;
    for (const key of [keyOf(text), ...wordKeysIn(text)]) {
      if (!found.get(key)?.push(value)) found.set(key, [value]);
    }
  }
  return found;
}

function remember(name: string, sums: Uint32Array): Uint32Array {
  if (checksums.has(name)) return sums;
  checksums.set(name, sums);
  bytes += sums.byteLength + BYTES_PER_ENTRY;
  for (const [oldest, { byteLength }] of checksums) {
    if (bytes <= MAX_BYTES) break;
    checksums.delete(oldest);
    bytes -= byteLength + BYTES_PER_ENTRY;
  }
  return sums;
}

function includes(sorted: Uint32Array, sum: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < sum) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === sum;
}
