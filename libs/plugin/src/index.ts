export type {
  Collection,
  Connector,
  FileValue,
  Invocation,
  Lookup,
  Page,
  RecordRead,
  RelatedCall,
  Reply,
  WriteFacts,
} from './connector.js';
export type { Entity, FieldUse, Reach } from './entity.js';
export { NotSentError, UpstreamError } from './errors.js';
export type { Field, Operation, Parameter } from './operation.js';
export type {
  CallContext,
  ConnectorDefinition,
  OperationDefinition,
  Plugin,
  RecordDefinition,
} from './plugin.js';
export type {
  Column,
  ColumnMask,
  Comparison,
  Constant,
  Operand,
  Reference,
  RowFilter,
  Screen,
  Table,
  TableView,
  TableViews,
} from './tables.js';
