import {
  briefSignatureOf,
  describeOperation,
  type Language,
  parseDescribed,
  returnsOf,
  searchOperations,
} from '@bx/catalog';
import { BxError, didYouMean } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { agentSchema, languageSchema } from './arguments.schema.js';
import { guarded } from './guarded.js';
import type { Workspace } from './workspace.js';

const READ_ONLY = { readOnlyHint: true, openWorldHint: false };

const foundSchema = z.object({
  operations: z.array(
    z.object({
      name: z.string(),
      summary: z.string(),
      effect: z.enum(['read', 'write']),
      signature: z.string(),
      returns: z.string(),
    }),
  ),
  total: z.int().describe('How many match, shown or not'),
});

export function addCatalogTools(
  server: McpServer,
  workspace: Workspace,
  connectors: string[],
): void {
  const view = { agent: agentSchema(workspace), language: languageSchema(workspace) };

  async function viewOf(asked: { agent?: string; language?: string }): Promise<{
    usable: Operation[];
    language: Language;
    maxChars: number;
  }> {
    const agent = await workspace.agentOf(asked);
    const { languages, limits } = workspace.configOf(agent);
    const written = asked.language ?? languages[0];
    const language = written === 'python' ? written : 'javascript';
    return { usable: await workspace.operations(agent), language, maxChars: limits.maxResultChars };
  }

  server.registerTool(
    'search',
    {
      title: 'Search operations',
      description: [
        'Finds the operations of business systems that you may call from code given to execute, best first.',
        ...connectors,
      ].join('\n'),
      inputSchema: z.strictObject({
        query: z.string().max(500).default('').describe('A few words. With none, all match'),
        limit: z.int().min(1).max(100).default(10),
        ...view,
      }),
      outputSchema: foundSchema,
      annotations: READ_ONLY,
    },
    guarded(workspace, async ({ query, limit, ...asked }) => {
      const { usable, language } = await viewOf(asked);
      const matches = searchOperations(usable, query);
      const operations = matches.slice(0, limit).map((operation) => ({
        name: operation.name,
        summary: operation.summary,
        effect: operation.effect,
        signature: briefSignatureOf(operation, language),
        returns: returnsOf(operation, language),
      }));
      const found = { operations, total: matches.length };
      return { content: [{ type: 'text', text: listed(found) }], structuredContent: found };
    }),
  );

  server.registerTool(
    'describe',
    {
      title: 'Describe an operation',
      description: "Gives an operation's arguments and the fields that it returns, keys first.",
      inputSchema: z.strictObject({
        name: z.string().max(300).describe('As search gives it, such as erp.get_orders'),
        ...view,
      }),
      annotations: READ_ONLY,
    },
    guarded(workspace, async (asked) => {
      const { usable, language, maxChars } = await viewOf(asked);
      const { name, page } = parseDescribed(asked.name);
      const text = describeOperation(named(usable, name), language, { page, maxChars });
      return { content: [{ type: 'text', text }] };
    }),
  );
}

function listed({ operations, total }: z.infer<typeof foundSchema>): string {
  const entries = operations.map(
    ({ name, effect, summary, signature, returns }) =>
      `${name} (${effect}) ${summary}\n  ${signature} -> ${returns}`,
  );
  const left = total - operations.length;
  if (left > 0) entries.push(`${left} more match. Use other words, or a higher limit.`);
  return entries.join('\n') || 'No operation that you may use matches.';
}

function named(usable: Operation[], name: string): Operation {
  const operation = usable.find((one) => one.name === name);
  if (operation) return operation;
  const advice = didYouMean(
    name,
    usable.map((one) => one.name),
  );
  throw new BxError(
    'unknown_operation',
    `There is no operation "${name}" that you may use.${advice}`,
  );
}
