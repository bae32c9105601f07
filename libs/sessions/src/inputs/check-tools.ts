import type { TenantConfig } from '@bx/config';
import { describeTool, SUPPLIED_CONNECTOR, toolKey } from '@bx/connectors';
import { BxError, messageOf, type Tool } from '@bx/contract';
import { AnswerSchema } from '../answers/answer-schema.js';

/** Refuses, before a run is stored, tools that its code could not call. */
export function checkTools({ connectors }: TenantConfig, tools: Tool[]): void {
  if (tools.length > 0 && connectors.has(SUPPLIED_CONNECTOR)) {
    throw invalid('tools', `cannot be used while a connector is called "${SUPPLIED_CONNECTOR}"`);
  }
  for (const [place, tool] of tools.entries()) {
    const first = tools.findIndex(({ name }) => toolKey(name) === toolKey(tool.name));
    if (first < place) {
      throw invalid(`tools[${place}].name`, `is the same in code as that of tools[${first}]`);
    }
    const field = `tools[${place}].parameters`;
    const { type = 'object' } = tool.parameters;
    if (type !== 'object') throw invalid(field, 'must have the type "object"');
    try {
      AnswerSchema.check(tool.parameters, 'invalid_request', 'it');
      describeTool(tool);
    } catch (error) {
      throw invalid(
        field,
        `is not a usable JSON Schema: ${messageOf((error as Error).cause ?? error)}`,
      );
    }
  }
}

function invalid(field: string, problem: string): BxError {
  return new BxError('invalid_request', `${field}: ${problem}`);
}
