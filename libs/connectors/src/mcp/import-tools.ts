import type { McpConnectorConfig, ToolSettings } from '@bx/config';
import { messageOf } from '@bx/contract';
import type { Operation, Parameter } from '@bx/plugin';
import type { Tool } from '@modelcontextprotocol/client';
import { describeJsonSchemas } from '../openapi/json-schema-operation.js';
import { argumentName, identifier } from '../openapi/operation-names.js';
import { type ResultShape, shapeOf } from './result-shape.js';
import { ToolArguments } from './tool-arguments.js';

const MAX_SUMMARY_CHARS = 300;
const MAX_DESCRIPTION_CHARS = 2000;

export interface ImportedTool {
  operation: Operation;
  tool: Tool;
  shape: ResultShape;
  arguments: ToolArguments;
}

/** A tool that cannot be imported is reported, and does not stop the rest. */
export function importTools(
  connector: string,
  tools: Tool[],
  { mcp, operations }: McpConnectorConfig,
): { imported: ImportedTool[]; skipped: string[] } {
  const imported: ImportedTool[] = [];
  const skipped: string[] = [];

  for (const [name, rivals] of Map.groupBy(tools, (tool) => identifier(tool.name))) {
    const owner = rivals.length === 1 ? rivals[0] : rivals.find((tool) => tool.name === name);
    for (const tool of rivals) {
      try {
        if (!name) throw new Error('code could not write its name');
        if (tool !== owner) throw new Error(`another tool would also be named ${name}`);
        if (tool.execution?.taskSupport === 'required') throw new Error('it runs only as a task');
        const settings = operations.get(name);
        const isHinted = mcp.trustReadOnlyHints && tool.annotations?.readOnlyHint === true;
        const effect = settings?.effect ?? (isHinted ? 'read' : 'write');
        imported.push(importTool(`${connector}.${name}`, tool, effect, settings));
      } catch (error) {
        skipped.push(`${connector}: the tool ${tool.name}: ${messageOf(error)}`);
      }
    }
  }
  return { imported, skipped };
}

function importTool(
  name: string,
  tool: Tool,
  effect: Operation['effect'],
  settings: ToolSettings | undefined,
): ImportedTool {
  const { parameters } = describeJsonSchemas(tool.inputSchema);
  const shape = shapeOf(tool, effect === 'read', settings);
  const { returns, paging } = shape;
  const isFilledIn = ({ name, required }: Parameter): boolean =>
    returns.list && !required && name === argumentName(paging?.plan?.position ?? '');
  const toolArguments = new ToolArguments(tool.inputSchema, parameters);
  const text = (tool.description || tool.title || tool.name).trim();
  const summary = cut(text.split(/\n\s*\n/)[0]?.replace(/\s+/g, ' ') ?? '', MAX_SUMMARY_CHARS);
  const operation = {
    name,
    summary,
    ...(text !== summary && { description: cut(text, MAX_DESCRIPTION_CHARS) }),
    effect,
    parameters: toolArguments.parameters.filter((parameter) => !isFilledIn(parameter)),
    returns,
  };
  return { operation, tool, shape, arguments: toolArguments };
}

function cut(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}…` : text;
}
