import type { Json, JsonObject } from '@bx/contract';
import type { Reach } from './entity.js';
import type { Operation } from './operation.js';
import type { TableViews } from './tables.js';

/** All that the gateway knows of a system, whether its connector is built in or a plugin. */
export interface Connector {
  readonly operations: Operation[];
  /** Operations that could not be imported, each with its reason. */
  readonly skipped: string[];
  /** Checks the arguments, and returns the call ready to send. Nothing is sent yet. */
  prepare(
    operation: Operation,
    args: JsonObject,
    views?: TableViews,
  ): (invocation: Invocation) => Promise<Reply>;
  /** For operations with an `entity`. The arguments may still hold tokens. */
  reachOf?(operation: Operation, args: JsonObject): Reach;
  /** Where config places the arguments: what the call asks with them, as data, for masks to judge. */
  placed?(operation: Operation, args: JsonObject): JsonObject | undefined;
  /** For how long after its first send a write may be sent again under its key; 0 without keys. */
  readonly resendWindowMs: number;
  inspectWrite(operation: Operation, args: JsonObject): WriteFacts;
  /** For a read that shows what some write changes: the arguments that say which record or list. */
  placeOf(operation: Operation, args: JsonObject): JsonObject | undefined;
  lookupFor(operation: Operation, args: JsonObject, callId: string): Lookup | undefined;
  close(): Promise<void>;
}

export interface RelatedCall {
  operation: Operation;
  args: JsonObject;
}

/** The read that shows the record which a write changes. */
export interface RecordRead extends RelatedCall {
  /** As `placeOf` gives it. */
  place: JsonObject;
  /** The list that holds the record. `key` is the argument that has its id. */
  list?: {
    operation: Operation;
    place: JsonObject;
    key: string;
    /** The fields that tell its rows apart, where the system declares them. */
    keyFields?: string[];
  };
  /** For a row of a read whose reach `isMixed`: the records of this kind within it. */
  alikeIn?: (read: string, row: Json) => Json[];
  /** Fields that config says change by themselves. */
  volatile: string[];
}

/** The reads that will show a record once a write has created it. */
export interface Collection {
  list?: Operation;
  /** `key` is its argument for the record's id. */
  member?: { operation: Operation; key: string };
}

export interface WriteFacts {
  /** Parameters and body fields by their keyword names, however the code spelt them. */
  fields: JsonObject;
  /** Equal for writes that ask for the same, however the code spelt them. */
  content: Json;
  /** Fields that the code passed back from the record, and that are left out as read-only. */
  readOnly: JsonObject;
  /** Equal for writes to the same place. */
  path: string;
  /** It gives a record a state, as PUT does. Otherwise it is an act, such as a payment. */
  setsState: boolean;
  record?: RecordRead;
  collection?: Collection;
  /** The record as the write is expected to leave it. */
  applyTo: (before: Json) => Json;
}

/** A read that proves that a write happened, if one of its rows matches. */
export interface Lookup extends RelatedCall {
  matches: (row: Json) => boolean;
}

export interface Invocation {
  callId: string;
  tenant: string;
  /** Whom the call is for. */
  subject: string;
  /** The subject of the key that acts for them, if it is not their own. */
  actor?: string;
  signal?: AbortSignal;
  ifMatch?: string;
  /** The code wants only this many rows. A hint for the page size; the caller stops reading. */
  first?: number;
  /** Fields that row rules read, and that a selection must therefore not leave out. */
  needs?: string[];
  /** Ends the wait for a turn. Unlike `signal`, it never cuts off a request that has left. */
  stopWaiting?: AbortSignal;
  /** The time, in epoch milliseconds, after which the request must not leave. */
  notAfter?: number;
  /** Needs no turn, so that a connector's config can be put right while it is turned off. */
  isLoading?: boolean;
}

export type Reply =
  | { kind: 'value'; value: Json; etag?: string }
  /** Not JSON, so it has no fields that a mask could find. Code gets `parts`, if it is a list. */
  | { kind: 'text'; value: string; parts?: string[]; etag?: string }
  /** A download, which cannot be masked either. `parts` is a whole MCP answer that has more than it. */
  | { kind: 'file'; value: FileValue; parts?: (FileValue | string)[]; etag?: string }
  /** Ends after the last row, or throws. */
  | { kind: 'list'; pages: AsyncIterable<Page> };

/** How a file travels, as a result or as an argument. */
export type FileValue = { $file: { name: string; mediaType: string; base64: string } };

export interface Page {
  rows: Json[];
  /** Where the rows were in the response, for masks that name a full path. */
  path: string[];
  /** The system itself shows that with these rows the list is whole. */
  provesWhole?: boolean;
  /** The rows' fields, where the call chose them and so the catalog cannot list them. */
  columns?: string[];
}
