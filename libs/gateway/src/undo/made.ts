import type { Json } from '@bx/contract';
import type { Connector, RelatedCall, WriteFacts } from '@bx/plugin';

/** A write, with nothing masked. `before` is undefined if no read shows its record. */
export interface Made extends RelatedCall {
  connector: Connector;
  facts: WriteFacts;
  before: Json | undefined;
  result: Json;
  /** Fields that the system changed with it, such as an amount with a quantity. */
  alsoChanged?: string[];
}
