import type { BxClient } from '@bx/client';
import { BxError, type CatalogEntry, type CatalogField, isJsonObject } from '@bx/contract';

/** What OpenAI's API accepts in one request. */
const MAX_TOOLS = 128;
const PAGE = 'result_page';

const JSON_TYPES: [RegExp, string][] = [
  [/^int/, 'integer'],
  [/^(float|Decimal)/, 'number'],
  [/^bool/, 'boolean'],
  [/^list/, 'array'],
  [/^dict/, 'object'],
];

export interface Tool {
  name: string;
  description: string;
  inputSchema: object;
}

/** An agent's catalog as one JSON tool for each operation. Calls go through a cell to the proxy. */
export class OperationTools {
  readonly definitions: Tool[];

  private constructor(
    private readonly client: BxClient,
    private readonly entries: Map<string, CatalogEntry>,
    private readonly pageRows: number,
  ) {
    this.definitions = [...entries].map(([name, entry]) => defineTool(name, entry, pageRows));
  }

  static async of(client: BxClient, agent: string, pageRows: number): Promise<OperationTools> {
    const items = await client.catalog({ agent });
    if (items.length > MAX_TOOLS) {
      const message = `The agent has ${items.length} operations, and the baseline can offer ${MAX_TOOLS} as tools. Narrow it with "allow".`;
      throw new BxError('too_large', message);
    }
    const entries = new Map<string, CatalogEntry>();
    for (const { name } of items) {
      entries.set(name.replace('.', '_'), await client.catalogEntry(name, { agent }));
    }
    return new OperationTools(client, entries, pageRows);
  }

  async call(
    sessionId: string,
    name: string,
    input: unknown,
  ): Promise<{ text: string; failed: boolean }> {
    const entry = this.entries.get(name);
    if (!entry) {
      const names = [...this.entries.keys()].join(', ');
      return failure(`There is no tool "${name}". The tools are ${names}.`);
    }
    if (!isJsonObject(input)) return failure('The arguments must be a JSON object.');

    const { [PAGE]: page, ...args } = input;
    const code = cellFor(entry, args, Math.max(1, Math.trunc(Number(page)) || 1), this.pageRows);
    const { stdout, error } = await this.client.execute(sessionId, code, { dryRun: true });
    return error ? failure(error.message) : { text: stdout.trim(), failed: false };
  }
}

function failure(error: string): { text: string; failed: true } {
  return { text: JSON.stringify({ error }), failed: true };
}

function defineTool(
  name: string,
  { summary, parameters, returns }: CatalogEntry,
  pageRows: number,
): Tool {
  const topLevel = parameters.filter((parameter) => !parameter.name.includes('.'));
  const properties = topLevel.map((parameter) => [parameter.name, schemaOf(parameter)] as const);
  const page = [PAGE, { type: 'integer', description: 'From 1' }] as const;
  const paging = returns.list ? ` Gives the total, and ${pageRows} rows a page.` : '';
  return {
    name,
    description: `${summary}.${paging} Fields: ${returns.fields.map((one) => one.name).join(', ')}`,
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(returns.list ? [...properties, page] : properties),
      required: topLevel.filter(({ required }) => required).map((parameter) => parameter.name),
    },
  };
}

function schemaOf({ type, description }: CatalogField): object {
  const choices = Array.from(type.matchAll(/"([^"]*)"/g), ([, choice]) => choice);
  const jsonType = JSON_TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? 'string';
  return { type: jsonType, description, enum: choices.length > 0 ? choices : undefined };
}

/** JSON text is also a Python string literal, so the model's arguments stay data. */
function cellFor(
  { name, returns }: CatalogEntry,
  args: object,
  page: number,
  pageRows: number,
): string {
  const call = `bx.call(${JSON.stringify(name)}, json.loads(${JSON.stringify(JSON.stringify(args))}))`;
  const end = page * pageRows;
  const rows = `result[${end - pageRows}:${end}]`;
  const next = `${page + 1} if len(result) > ${end} else None`;
  const shown = returns.list
    ? `{"total": len(result), "rows": ${rows}, "next_${PAGE}": ${next}}`
    : 'result';
  return [
    'import json',
    `result = ${call}`,
    `print(json.dumps(${shown}, default=str, ensure_ascii=False, separators=(",", ":")))`,
  ].join('\n');
}
