import type { Json } from '@bx/contract';

/** A table or view that code may name in its own SQL. */
export interface Table {
  /** As SQL names it. */
  name: string;
  /** As a row rule names it: `dwh.orders`. */
  ruleName: string;
  columns: Column[];
  /** Its primary key, if that is one column. */
  key?: string;
  /** Its foreign keys to the other tables. */
  references: Reference[];
}

export interface Column {
  name: string;
  /** As the catalog spells it. */
  type: string;
  /** Set if other values can stand inside its own. */
  holds?: 'text' | 'texts' | 'json';
}

export interface Reference {
  table: string;
  /** Each column, and the one of the other table that it equals. */
  pairs: [own: string, other: string][];
}

export type Constant = string | number | bigint | boolean;
export type Operand = { column: Column } | { value: Constant };
export type Comparison = '=' | '<' | '<=' | '>' | '>=' | 'startsWith' | 'endsWith' | 'contains';

/** Which rows are admitted. As in SQL, null is "unknown", and admits none even under `not`. */
export type RowFilter =
  | boolean
  | null
  | { op: 'and' | 'or'; parts: RowFilter[] }
  | { op: 'not'; part: RowFilter }
  | { op: 'null'; column: string }
  | { op: 'in'; column: Column; values: Constant[] }
  | { op: Comparison; left: Operand; right: Operand }
  | ({ op: 'parent'; rows: RowFilter } & Reference);

export type ColumnMask = { kind: 'redact' | 'partial' | 'token'; family: string } | Screen;

/** For a column that is not masked itself, but whose values may give a masked one away. */
export interface Screen {
  kind: 'screen';
  /** The value is hidden in rows where one of these columns matches its pattern. */
  labels: { column: string; pattern: string }[];
  /** Masked columns whose values it may repeat, and from what length that is no accident. */
  repeats: { column: Column; minChars: number }[];
  /** Matches every value that has something to mask. */
  suspect?: string;
  /** These take that out, more crudely than the masker does. */
  edits: { pattern: string; replacement: string }[];
}

export interface TableView {
  rows: RowFilter;
  masks: Map<string, ColumnMask>;
}

/** The tables as one caller may see them. A connector puts these in place of the real ones. */
export interface TableViews {
  /** Throws if the caller may not read the table. */
  of(table: Table): TableView;
  /** Masks a value as it would be masked in a field of that name. */
  mask(field: string, value: Json): Json;
  tokenFor(value: Json, family: string): string;
  /** The values behind the tokens in the call's arguments. */
  tokens: { token: string; family: string; value: Json }[];
  tokenIn(text: string): string | undefined;
  stars: { redacted: string; inText: string; withheld: string };
}
