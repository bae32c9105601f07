import type { Entity } from './entity.js';
import type { Table } from './tables.js';

export interface Field {
  name: string;
  /** As Python would write it: `int`, `list[dict]`, `date str|None`, `"open"|"closed"`. */
  type: string;
  required?: boolean;
  description?: string;
  /** The fields of the `dict` in its type, where they are known. */
  fields?: Field[];
}

export interface Parameter extends Field {
  required: boolean;
  /** A field of the request's body, which `body=` replaces. */
  inBody?: boolean;
}

/** A business's own words, each with its meaning. */
export type Glossary = Record<string, string>;

/** What every role knows about an operation. How to reach it stays with its connector. */
export interface Operation {
  /** With its connector: `erp.get_orders`. */
  name: string;
  summary: string;
  description?: string;
  effect: 'read' | 'write';
  parameters: Parameter[];
  returns: {
    list: boolean;
    fields: Field[];
    /** The type of a result, or of a row, that has no fields: `File`, `str`, `None`. */
    type?: string;
    /** Every field of the result or of a row, as a dotted path without array positions. */
    paths?: string[];
    /** Those of them that are declared decimal. */
    decimals?: string[];
    /** Other numbers, which code gets as numbers even if they travel as text. */
    numerals?: string[];
    /** Its own fields by which some operation of the connector finds a record. */
    keys?: string[];
  };
  /** For an HTTP operation: `/orders/{id}`. Row rules learn from it which records it concerns. */
  path?: string;
  /** For a query: the tables that it reads. */
  tables?: string[];
  /** For a read that runs the code's own SQL: the tables which that may name. */
  offers?: Table[];
  /** From a system that declares its kinds of record, so that row rules need not guess. */
  entity?: Entity;
  /** For a write: the read that shows the record which it changes. */
  record?: string;
  /** A tool that the caller supplied with its run, and calls itself. */
  isSupplied?: boolean;
  /** The topics that the system files it under. */
  tags?: string[];
  /** Its connector's, so that only those who may use the connector see it. */
  glossary?: Glossary;
  connectorDescription?: string;
}
