import type { McpConfig } from '@bx/config';
import { messageOf } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { Tool } from '@modelcontextprotocol/client';
import { describeJsonSchemas } from '../openapi/json-schema-operation.js';
import { identifier } from '../openapi/operation-names.js';
import { ToolArguments } from './tool-arguments.js';

const MAX_SUMMARY_CHARS = 300;
const MAX_DESCRIPTION_CHARS = 2000;

export interface ImportedTool {
  operation: Operation;
  tool: Tool;
  arguments: ToolArguments;
}

/** A tool that cannot be imported is reported, and does not stop the rest. */
export function importTools(
  connector: string,
  tools: Tool[],
  { trustReadOnlyHints }: McpConfig,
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
        const isRead = trustReadOnlyHints && tool.annotations?.readOnlyHint === true;
        imported.push(importTool(`${connector}.${name}`, tool, isRead ? 'read' : 'write'));
      } catch (error) {
        skipped.push(`${connector}: the tool ${tool.name}: ${messageOf(error)}`);
      }
    }
  }
  return { imported, skipped };
}

function importTool(name: string, tool: Tool, effect: Operation['effect']): ImportedTool {
  const { parameters, returns } = describeJsonSchemas(tool.inputSchema, tool.outputSchema);
  const toolArguments = new ToolArguments(tool.inputSchema, parameters);
  const text = (tool.description || tool.title || tool.name).trim();
  const summary = cut(text.split(/\n\s*\n/)[0]?.replace(/\s+/g, ' ') ?? '', MAX_SUMMARY_CHARS);
  const operation = {
    name,
    summary,
    ...(text !== summary && { description: cut(text, MAX_DESCRIPTION_CHARS) }),
    effect,
    parameters: toolArguments.parameters,
    returns,
  };
  return { operation, tool, arguments: toolArguments };
}

function cut(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}…` : text;
}
