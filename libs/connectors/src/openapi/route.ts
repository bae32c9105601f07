import type { Operation } from '@bx/catalog';
import type { PagingPlan } from '../paging/paging-plan.js';
import type { Schema } from './document.js';

/** A keyword argument, and where in the request it goes. */
export interface Argument {
  name: string;
  /** The name that the system uses, which may not be valid in code. */
  wireName: string;
  location: 'path' | 'query' | 'header' | 'body';
  required: boolean;
  description?: string;
  explode: boolean;
  /** As written, so possibly a reference. */
  schema: Schema;
  isInteger: boolean;
  isNullable: boolean;
}

/** An operation with all that is needed to send it. */
export interface Route {
  operation: Operation;
  method: string;
  path: string;
  /** Parameters come first, and win over a body field of the same name. */
  arguments: Argument[];
  body?: { schema: Schema; required: boolean; isArray: boolean; isFreeForm: boolean };
  paging?: PagingPlan;
}
