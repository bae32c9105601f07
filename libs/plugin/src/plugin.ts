import type { Connector, Invocation } from './connector.js';

/**
 * A plugin's default export, called once for each connector that names it. Most return a definition,
 * from which bx makes the `Connector`.
 */
export type Plugin<Options = Record<string, unknown>> = (context: {
  /** The connector's name in the config. */
  name: string;
  options: Options;
}) => ConnectorDefinition | Connector | Promise<ConnectorDefinition | Connector>;

export interface ConnectorDefinition {
  /** By their names in snake_case. */
  operations: Record<string, OperationDefinition>;
  close?(): unknown;
}

export type JsonSchema = Record<string, unknown>;

export interface OperationDefinition {
  effect: 'read' | 'write';
  /** One line for the model. */
  summary: string;
  description?: string;
  /** Of type `object`. Its properties are the keyword arguments. */
  parameters?: JsonSchema;
  /** A read that returns an `array` is a list. */
  returns?: JsonSchema;
  record?: RecordDefinition;
  /** Returns the result. A list may instead yield its pages, each an array of rows. */
  call(args: Record<string, unknown>, context: CallContext): unknown;
}

/** The record that a write changes. It gives previews, staleness checks and row rules. */
export interface RecordDefinition {
  /** The operation that returns the record. */
  read: string;
  /** The arguments, of both operations, that say which record it is. */
  by: string[];
  /** The list that holds it, so that a record seen only there is also checked. */
  list?: string;
  /** `update` sets the fields that its other arguments name. Leave it out for an act, such as a payment. */
  change?: 'update' | 'delete';
}

export interface CallContext extends Pick<Invocation, 'callId' | 'tenant' | 'subject' | 'first'> {
  /** Aborted when bx has stopped waiting. */
  signal: AbortSignal;
}
