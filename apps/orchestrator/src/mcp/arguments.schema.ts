import { z } from 'zod';
import type { Workspace } from './workspace.js';

export const idSchema = z.guid().toLowerCase();
export const sessionIdSchema = idSchema.describe('From an earlier result');

export function agentSchema(workspace: Workspace): z.ZodOptional<z.ZodString> {
  const choices = workspace.agentNames.map((name) => {
    const { description } = workspace.configOf(name);
    return description ? `${name} (${description})` : name;
  });
  const advice =
    choices.length > 1
      ? `Whose limits and rules apply, where no session says: ${choices.join(', ')}`
      : 'Leave this out';
  return z.string().max(200).optional().describe(advice);
}

export function languagesOf(workspace: Workspace): string[] {
  return [...new Set(workspace.agentNames.flatMap((name) => workspace.configOf(name).languages))];
}

export function languageSchema(workspace: Workspace): z.ZodOptional<z.ZodString> {
  const advice = `One of ${languagesOf(workspace).join(', ')}. By default, the agent's first`;
  return z.string().max(40).optional().describe(advice);
}
