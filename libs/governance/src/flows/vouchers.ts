import { KeyIndex } from './key-index.js';
import type { Piece, Pieces } from './pieces.js';
import type { Planting, Plantings } from './plantings.js';
import type { SeenValue } from './seen-values.js';
import { holds, keyOf, skeletonOf } from './spelling.js';
import type { Statement, Trail } from './trail.js';

/** A shorter value is part of many others by chance. */
const MIN_PART_CHARS = 6;
/** Of one piece's fields that hold the same value, so many are tried. */
const MAX_FIELDS_TRIED = 20;
const MAX_REMEMBERED = 50_000;

export type Voucher =
  { by: Statement['by'] } | { by: 'field'; operation: string; callId: string; field: string };

export interface Vouching {
  vouchers: Map<string, Voucher>;
  /** For the values that a trusted field had only because a write had put them there. */
  plantings: Map<string, Planting[]>;
}

/** What the earlier calls of a loop have found, so that each looks only at what is new. */
interface Search {
  voucher?: Voucher;
  plantings?: Planting[];
  ruledOut: Set<Piece>;
}

/** Finds what vouches for values: a person, the config, or a field that no outsider has written. */
export class Vouchers {
  private readonly index: KeyIndex;
  private readonly skeletons = new WeakMap<Statement, string>();
  private readonly searches = new Map<string, Search>();
  private remembered = 0;

  constructor(
    private readonly trail: Trail,
    private readonly pieces: Pieces,
    private readonly plantings: Plantings,
    private readonly config: Statement,
  ) {
    this.index = new KeyIndex(pieces);
  }

  /** `clearKeys` maps the key of each value as the code has it to its key with tokens restored. */
  async of(clearKeys: Map<string, string>): Promise<Vouching> {
    if (this.remembered > MAX_REMEMBERED) this.forget();
    const said = [...this.trail.statements, this.config];
    const searches = new Map([...clearKeys.keys()].map((key) => [key, this.searchFor(key)]));
    const wanted = new Set<string>();
    for (const [key, search] of searches) {
      search.voucher ??= this.voucherAmong(said, clearKeys.get(key) ?? key);
      if (!search.voucher) wanted.add(key);
    }

    const isRuledOut = (piece: Piece, key: string): boolean =>
      !!searches.get(key)?.ruledOut.has(piece);
    for await (const [piece, found] of this.index.find(this.trail.pieces, wanted, isRuledOut)) {
      const outcomes = await this.examine(piece, found, clearKeys);
      for (const key of found.keys()) {
        const search = Object.assign(searches.get(key) as Search, outcomes.get(key));
        if (search.voucher) wanted.delete(key);
        // A list that has not ended may yet vouch.
        else if (piece.kind) search.ruledOut.add(piece);
        this.remembered++;
      }
    }

    const vouching: Vouching = { vouchers: new Map(), plantings: new Map() };
    for (const [key, { voucher, plantings }] of searches) {
      if (voucher) vouching.vouchers.set(key, voucher);
      else if (plantings) vouching.plantings.set(key, plantings);
    }
    return vouching;
  }

  forget(): void {
    this.searches.clear();
    this.remembered = 0;
  }

  private searchFor(key: string): Search {
    let search = this.searches.get(key);
    if (!search) this.searches.set(key, (search = { ruledOut: new Set() }));
    // A long text counts for its size.
    this.remembered += Math.ceil(key.length / 100);
    return search;
  }

  private voucherAmong(said: Statement[], key: string): Voucher | undefined {
    const sought = skeletonOf(key);
    const found = said.find((statement) => {
      const skeleton = this.skeletons.get(statement) ?? skeletonOf(statement.text);
      this.skeletons.set(statement, skeleton);
      return skeleton.includes(sought) && holds(statement.text, key);
    });
    return found && { by: found.by };
  }

  private async examine(
    piece: Piece,
    found: Map<string, SeenValue[]>,
    clearKeys: Map<string, string>,
  ): Promise<Map<string, Partial<Search>>> {
    const { plantings } = this;
    const { operation, callId } = piece;
    const inputs = await this.pieces.inputsOf(piece);
    const candidates = [...found].flatMap(([key, values]) => {
      if (!inputs || isEcho(inputs, key)) return [];
      const keys = [...new Set([key, clearKeys.get(key) ?? key])];
      return values.slice(0, MAX_FIELDS_TRIED).map(({ text, field }) => {
        const own = keys.flatMap((one) => [plantings.markOf(one), plantings.markOf(one, field)]);
        return { key, field, marks: [plantings.markOf(keyOf(text)), ...own] };
      });
    });
    const planted = await plantings.among([...new Set(candidates.flatMap(({ marks }) => marks))]);

    const outcomes = new Map<string, Partial<Search>>();
    for (const { key, field, marks } of candidates) {
      if (outcomes.get(key)?.voucher) continue;
      const against = marks.flatMap((mark) => planted.get(mark) ?? []);
      const voucher = { by: 'field', operation, callId, field } as const;
      outcomes.set(key, against.length > 0 ? { plantings: against } : { voucher });
    }
    return outcomes;
  }
}

/** A system that is asked about a value may well repeat it. */
function isEcho(inputs: string[], key: string): boolean {
  const skeleton = skeletonOf(key);
  return inputs.some((text) =>
    skeleton.length < MIN_PART_CHARS ? holds(text, key) : skeletonOf(text).includes(skeleton),
  );
}
