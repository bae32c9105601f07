import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type {
  CallContext,
  FileValue,
  Invocation,
  Operation,
  OperationDefinition,
  Page,
  Reply,
} from '@bx/plugin';
import { ToolArguments } from '../mcp/tool-arguments.js';
import { describeJsonSchemas } from '../openapi/json-schema-operation.js';
import type { Defined } from './defined.connector.js';
import { withOrdinaryNumbers } from './plugin-values.js';

/** One operation of a plugin's definition: its entry in the catalog, its arguments and its call. */
export class DefinedOperation implements Defined {
  readonly operation: Operation;
  readonly arguments: ToolArguments;
  readonly record: Defined['record'];

  constructor(
    connector: string,
    readonly own: string,
    private readonly definition: OperationDefinition,
  ) {
    const { effect, summary, description, returns = {} } = definition;
    const input = { ...definition.parameters, type: 'object' as const };
    const { type, items, ...around } = returns;
    const list = effect === 'read' && type === 'array';
    const described = describeJsonSchemas(
      input,
      list ? { ...around, ...(items as object) } : returns,
    );
    this.arguments = new ToolArguments(input, described.parameters);
    this.record = definition.record;
    this.operation = {
      name: `${connector}.${own}`,
      effect,
      summary,
      ...(description && { description }),
      parameters: this.arguments.parameters,
      returns: { ...described.returns, list },
    };
  }

  prepare(bound: JsonObject): (invocation: Invocation) => Promise<Reply> {
    return (invocation) => this.call(bound, invocation as CallContext);
  }

  private async call(bound: JsonObject, context: CallContext): Promise<Reply> {
    const result = await this.definition.call(withOrdinaryNumbers(bound), context);
    if (this.operation.returns.list) return { kind: 'list', pages: pagesOf(result) };
    if (isPaged(result)) throw new Error('only a read that returns an "array" may yield pages');
    if (typeof result === 'string') return { kind: 'text', value: result };
    if (isJsonObject(result) && result.$file) return { kind: 'file', value: result as FileValue };
    return { kind: 'value', value: result as Json };
  }
}

function isPaged(result: unknown): result is AsyncIterable<unknown> {
  return Symbol.asyncIterator in Object(result);
}

async function* pagesOf(result: unknown): AsyncGenerator<Page> {
  for await (const rows of isPaged(result) ? result : [result]) {
    if (!Array.isArray(rows)) throw new Error('a list must return an array, or yield arrays');
    yield { rows: rows as Json[], path: [], provesWhole: rows === result };
  }
}
