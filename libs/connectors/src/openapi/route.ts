import type { Json } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { Bounds } from '../paging/bounds.js';
import { pagingParameters, type PagingPlan } from '../paging/paging-plan.js';
import type { Media, Schema, Serialization } from './document.js';
import type { DeclaredResponse } from './import-response.js';

/** A keyword argument, and where in the request it goes. */
export interface Argument extends Serialization {
  name: string;
  /** The name that the system uses, which may not be valid in code. */
  wireName: string;
  location: 'path' | 'query' | 'header' | 'body';
  required: boolean;
  description?: string;
  /** As written, so possibly a reference. */
  schema: Schema;
  isNullable: boolean;
}

export interface Body {
  /** `raw` is a file or a text, sent as it is. */
  kind: 'json' | 'form' | 'multipart' | 'raw';
  mediaTypes: string[];
  schema: Schema;
  encoding?: Media['encoding'];
  required: boolean;
  requiredFields: string[];
  /** Declared as required, at any depth, although the system may generate them. */
  generated?: string[];
  /** Part of the record, but not for a request to set. */
  readOnlyFields: string[];
  /** `fields` are declared; `any` takes whatever keywords it is given; `whole` only `body=`. */
  takes: 'fields' | 'any' | 'whole';
}

/** An operation with all that is needed to send it. */
export interface Route {
  operation: Operation;
  /** Without the connector's, and before any renaming. Config knows it by this. */
  importedName: string;
  method: string;
  path: string;
  /** Parameters come first, and win over a body field of the same name. */
  arguments: Argument[];
  /** Parameters whose values come from config. */
  fixed: Map<Argument, Json>;
  /** Every query parameter that it declares, also those that are not for code. */
  queryNames: string[];
  body?: Body;
  reply: DeclaredResponse;
  returnsFile: boolean;
  /** `none`: config says that the response is not a list, whatever it looks like. */
  paging?: PagingPlan | 'none';
  bounds?: Bounds;
  /** The parameters of its `paging` and `bounds` that are fields of the body, and those that are headers. */
  pagingInBody?: string[];
  pagingInHeaders?: string[];
}

export function planOf({ paging }: Pick<Route, 'paging'>): PagingPlan | undefined {
  return paging === 'none' ? undefined : paging;
}

/** The fields of the body that paging sets, and so code does not. */
export function hostFieldsOf(route: Pick<Route, 'paging' | 'pagingInBody'>): string[] {
  return pagingParameters(planOf(route)).filter((name) => route.pagingInBody?.includes(name));
}
