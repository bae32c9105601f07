import type { ColumnMask, Screen, TableViews } from '@bx/plugin';
import {
  type Dialect,
  fullName,
  type ParsedQuery,
  refused,
  type Spelling,
  type StoredColumn,
} from './dialect.js';
import { aliasAt, filterSql } from './filter-sql.js';
import type { MaskedUses, Source } from './masked-uses.js';
import type { Seal } from './seal.js';

const VISIBLE_CHARS = 4;
/** Without its punctuation, a value must be this long before a repeat is no accident. */
const MIN_LOOSE_CHARS = 6;
/** The patterns are slow on long texts. */
const MAX_SOUGHT_CHARS = 300;

/** Writes the SELECT that stands in for a table: its admitted rows, with its columns masked. */
export class TableSelect {
  private readonly spelling: Spelling;
  private readonly suspectTexts = new Map<string, SuspectTexts>();

  constructor(
    private readonly dialect: Dialect,
    private readonly query: ParsedQuery,
    private readonly uses: MaskedUses,
    private readonly seal: Seal,
    private readonly views: Pick<TableViews, 'stars' | 'mask' | 'tokenIn'>,
  ) {
    this.spelling = dialect.spelling;
  }

  /** Nothing if the caller may see the table as it is. */
  of(source: Source): string | undefined {
    const { table, view } = source;
    const { spelling } = this;
    if (view.rows === true && view.masks.size === 0) return undefined;

    const read = table.columns.filter(({ name }) => this.query.mayRead(name));
    const items = read.map((column) => {
      const mask = view.masks.get(column.name);
      const value = this.field(column.name);
      const plain = view.rows === true ? value : spelling.opaque(value, column);
      return `${mask ? this.masked(source, column, mask) : plain} AS ${spelling.name(column.name)}`;
    });
    const from = `${fullName(spelling, table)} AS ${aliasAt(0)}`;
    const select = `SELECT ${items.join(', ') || '1 AS bx_row'} FROM ${from}`;
    if (view.rows === true) return select;
    return `${select} WHERE ${filterSql(this.dialect, view.rows)} ${spelling.barrier}`;
  }

  private masked(source: Source, column: StoredColumn, mask: ColumnMask): string {
    if (mask.kind === 'screen') return this.screened(source, column, mask);
    const { spelling } = this;
    const value = this.field(column.name);
    const text = spelling.text(value);
    const stars = spelling.literal(this.views.stars.redacted);
    if (mask.kind === 'token') {
      return `CASE WHEN ${value} IS NOT NULL THEN ${this.seal.ofToken(text, column, mask.family)} END`;
    }
    const isScalar = !column.holds || column.holds === 'text';
    const tail = spelling.concat(stars, `RIGHT(${text}, ${VISIBLE_CHARS})`);
    const ifLong =
      mask.kind === 'partial' && isScalar
        ? `WHEN CHAR_LENGTH(${text}) >= ${2 * VISIBLE_CHARS} THEN ${tail} `
        : '';
    return `CASE ${ifLong}WHEN ${text} IS NOT NULL THEN ${stars} END`;
  }

  private screened(source: Source, column: StoredColumn, screen: Screen): string {
    const { spelling } = this;
    const { stars } = this.views;
    const value = this.field(column.name);
    const isLabelled = screen.labels
      .map(({ column, pattern }) => spelling.matches(spelling.text(this.field(column)), pattern))
      .join(' OR ');
    // A number has no room for stars.
    if (!column.holds) return `CASE WHEN ${isLabelled} THEN NULL ELSE ${value} END`;

    const isJson = column.holds === 'json';
    const whole = (text: string): string => spelling.literal(isJson ? JSON.stringify(text) : text);
    return spelling.changed(value, column, (original) => {
      const repeats = screen.repeats.map(({ column, minChars }) => ({
        minChars,
        text: spelling.text(this.field(column.name)),
      }));
      // In JSON a repeat may be a number, and stars in its place would be no JSON.
      const text = isJson ? original : this.withoutRepeats(original, repeats);
      const sought = this.soughtTexts(source, column, screen).map((one) =>
        spelling.exact(spelling.literal(one)),
      );
      const cases = [
        `WHEN ${original} IS NULL THEN NULL`,
        isLabelled && `WHEN ${isLabelled} THEN ${whole(stars.redacted)}`,
        sought.length > 0 && `WHEN ${spelling.exact(text)} IN (${sought.join(', ')}) THEN ${text}`,
        screen.suspect &&
          `WHEN ${spelling.matches(text, screen.suspect)} THEN ${this.suspect(source, column, screen, text)}`,
      ];
      const hidden = `WHEN ${this.repeatsLoosely(text, repeats)} THEN ${whole(stars.withheld)}`;
      if (repeats.length > 0) cases.splice(2, 0, hidden);
      return `CASE ${cases.filter(Boolean).join(' ')} ELSE ${text} END`;
    });
  }

  /** The query's own texts that only look suspect. Sealed, a value would not be found by them. */
  private soughtTexts(
    source: Source,
    { name, holds }: StoredColumn,
    { suspect }: Screen,
  ): string[] {
    if (!suspect || holds === 'json') return [];
    const found = this.suspectTexts.get(suspect) ?? this.textsMatching(new RegExp(suspect, 'is'));
    this.suspectTexts.set(suspect, found);
    if (!found.masked || !this.uses.isUsed(source, name, 'tested')) return found.clear ?? [];
    throw refused(
      `A text in the query is masked where it stands in ${source.table.name}.${name}, so no row could be found by it.`,
    );
  }

  private textsMatching(pattern: RegExp): SuspectTexts {
    const texts = this.query.texts.filter(
      (text) => text.length <= MAX_SOUGHT_CHARS && !this.views.tokenIn(text) && pattern.test(text),
    );
    return Object.groupBy(texts, (text) =>
      this.views.mask('text', text) === text ? 'clear' : 'masked',
    );
  }

  /** A query that only passes the value on gets it masked as any reply is. Others need real text. */
  private suspect(source: Source, column: StoredColumn, { edits }: Screen, text: string): string {
    const { spelling } = this;
    if (this.uses.isUsed(source, column.name, 'computed')) {
      return edits.reduce((all, one) => spelling.replace(all, one.pattern, one.replacement), text);
    }
    const sealed = this.seal.ofSuspect(text, column);
    const quote = spelling.literal('"');
    return column.holds === 'json' ? spelling.concat(quote, sealed, quote) : sealed;
  }

  private withoutRepeats(text: string, repeats: Repeat[]): string {
    const stars = this.spelling.literal(this.views.stars.inText);
    return repeats.reduce((result, { text: hidden, minChars }) => {
      const sought = `CASE WHEN CHAR_LENGTH(${hidden}) >= ${minChars} THEN ${hidden} ELSE '' END`;
      return `REPLACE(${result}, ${sought}, ${stars})`;
    }, text);
  }

  /** True where the text has a masked value in another spacing, case or number format. */
  private repeatsLoosely(text: string, repeats: Repeat[]): string {
    const bare = (one: string): string =>
      this.spelling.exact(
        [' ', ',', '.', '-', "'"].reduce(
          (result, mark) => `REPLACE(${result}, ${this.spelling.literal(mark)}, '')`,
          `LOWER(${one})`,
        ),
      );
    return repeats
      .map(({ text: hidden, minChars }) => {
        const isLong = `CHAR_LENGTH(${bare(hidden)}) >= ${Math.max(minChars, MIN_LOOSE_CHARS)}`;
        return `(${isLong} AND POSITION(${bare(hidden)} IN ${bare(text)}) > 0)`;
      })
      .join(' OR ');
  }

  private field(name: string): string {
    return `${aliasAt(0)}.${this.spelling.name(name)}`;
  }
}

type SuspectTexts = Partial<Record<'clear' | 'masked', string[]>>;

interface Repeat {
  text: string;
  minChars: number;
}
