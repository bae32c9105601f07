import type { DoubtOrigin } from '@bx/contract';
import { files, type Journal } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import { Remembered } from '../clearance/remembered.js';
import type { Piece, Pieces } from './pieces.js';
import type { Plantings } from './plantings.js';
import { nameOfRecord, type SeenValue } from './seen-values.js';
import { excerptOf, keyOf, skeletonOf } from './spelling.js';
import type { Trail } from './trail.js';

/** A larger upload is still untrusted, but a doubt does not quote it. */
const MAX_SEARCHED_BYTES = 10_000_000;
/** Long enough to give an order. A status that some write has stored is not. */
const MIN_SENTENCE_CHARS = 30;
const MAX_FIELD_CHARS = 200;

const exposures = new Remembered<DoubtOrigin | undefined>();

/** Finds the untrusted text on a trail, and values within it. */
export class Origins {
  private first: DoubtOrigin | undefined;
  private readonly harmless = new WeakSet<Piece>();

  constructor(
    private readonly sql: Sql,
    private readonly journal: Journal,
    private readonly trail: Trail,
    private readonly pieces: Pieces,
    private readonly plantings: Plantings,
  ) {}

  /** The first untrusted text that the tree was given, if there is any. */
  async exposure(): Promise<DoubtOrigin | undefined> {
    for (const piece of this.trail.pieces) {
      if (this.first) break;
      if (this.harmless.has(piece)) continue;
      const found = await exposures.of(this.pieces.nameOf(piece), () => this.exposureIn(piece));
      if (found) this.first ??= found;
      else this.harmless.add(piece);
    }
    if (this.first) return this.first;
    const [upload] = await this.uploads();
    // What an erased session had read can no longer be known.
    const isExposed = upload ?? this.trail.sources.some(({ isErased }) => isErased);
    return isExposed ? (this.first = { kind: 'unseen', file: upload?.name }) : undefined;
  }

  /** Where each of these values was first seen, for those that untrusted text holds. */
  async of(keys: string[]): Promise<Map<string, DoubtOrigin>> {
    const found = new Map<string, DoubtOrigin>();
    const missing = (): string[] => keys.filter((key) => !found.has(key));
    for (const piece of this.trail.pieces) {
      if (missing().length === 0) return found;
      if (this.harmless.has(piece)) continue;
      const texts = (await this.pieces.valuesOf(piece)).filter(({ trust }) => trust !== 'trusted');
      for (const [key, place] of findAmong(texts, missing())) {
        found.set(key, {
          kind: 'field',
          operation: piece.operation,
          callId: piece.callId,
          ...place,
        });
      }
    }
    for (const { id, name, size } of await this.uploads()) {
      if (size > MAX_SEARCHED_BYTES || missing().length === 0) continue;
      const text = (await this.journal.uploadOf(this.sql.tenant, id)).toString();
      for (const [key, { excerpt }] of findAmong([{ text, field: '', row: null }], missing())) {
        found.set(key, { kind: 'upload', file: name, excerpt });
      }
    }
    return found;
  }

  private async exposureIn(piece: Piece): Promise<DoubtOrigin | undefined> {
    const values = await this.pieces.valuesOf(piece);
    const value = values.find(({ trust }) => trust === 'outside') ?? (await this.planted(values));
    const { operation, callId } = piece;
    return value && { kind: 'unseen', operation, callId, field: nameOfField(value.field) };
  }

  /** Untrusted sentences stay so in whatever field a write has put them. */
  private async planted(values: SeenValue[]): Promise<SeenValue | undefined> {
    const sentences = new Map(
      values
        .filter(({ text }) => text.length >= MIN_SENTENCE_CHARS && /[\s\p{sc=Han}]/u.test(text))
        .map((value) => [this.plantings.markOf(keyOf(value.text)), value]),
    );
    const [mark = ''] = (await this.plantings.among([...sentences.keys()])).keys();
    return sentences.get(mark);
  }

  private async uploads(): Promise<files.FileRow[]> {
    const ids = this.trail.sources.flatMap(({ id, hasFiles }) => (hasFiles ? id : []));
    return ids.length > 0 ? files.everIn(this.sql, ids) : [];
  }
}

/** The first of these values that holds each key. */
export function findAmong(
  values: Omit<SeenValue, 'trust'>[],
  keys: string[],
): Map<string, Pick<DoubtOrigin, 'field' | 'record' | 'excerpt'>> {
  const found: ReturnType<typeof findAmong> = new Map();
  const skeletons = values.map(({ text }) => skeletonOf(text));
  const all = skeletons.join('\n');
  for (const key of keys) {
    const skeleton = skeletonOf(key);
    if (!all.includes(skeleton)) continue;
    for (const [place, { text, field, row }] of values.entries()) {
      const excerpt = skeletons[place]?.includes(skeleton) && excerptOf(text, key);
      if (!excerpt) continue;
      found.set(key, { field: nameOfField(field), record: nameOfRecord(row), excerpt });
      break;
    }
  }
  return found;
}

function nameOfField(field: string): string | undefined {
  return field.slice(0, MAX_FIELD_CHARS).toWellFormed() || undefined;
}
