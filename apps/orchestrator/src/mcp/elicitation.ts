// Questions as MCP's elicitation, for both generations of the protocol.

import { type FormField, QuestionForm } from '@bx/client';
import { BxError, type Cell, type InputRequest, isJsonObject, type NewAnswer } from '@bx/contract';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestFormParams,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Workspace } from './workspace.js';

/**
 * A client of 2025 tells its capabilities only once, and no orchestrator remembers them. But it
 * repeats the session id that it is given, so that carries the one that matters.
 */
export const ELICITING_SESSION = 'elicits';

const replySchema = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z.record(z.string(), z.unknown()).nullish(),
});

type Property = ElicitRequestFormParams['requestedSchema']['properties'][string];

export function showsForms(capabilities: unknown): boolean {
  if (!isJsonObject(capabilities)) return false;
  const { elicitation } = capabilities as ClientCapabilities;
  return !!elicitation && (!!elicitation.form || !elicitation.url);
}

/** A client of 2026 tells its capabilities with each request. */
export function requestShowsForms({ mcpReq }: ServerContext): boolean {
  return showsForms((mcpReq.envelope as Record<string, unknown>)?.[CLIENT_CAPABILITIES_META_KEY]);
}

export function questionsOf(cell: Cell): InputRequest[] {
  const requests = cell.withheld?.parts.includes('code') ? [] : (cell.requests ?? []);
  return requests.filter(({ kind }) => kind === 'question');
}

export function formFor(request: InputRequest, problem?: string): ElicitRequestFormParams {
  const { text, fields } = new QuestionForm(request);
  return {
    mode: 'form',
    message: problem ? `${text}\n\n${problem}` : text,
    requestedSchema: {
      type: 'object',
      properties: Object.fromEntries(fields.map((field) => [field.name, propertyOf(field)])),
      required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
    },
  };
}

/** Answers a question from the client's reply to its form. Returns why, if that does not fit. */
export async function takeReply(
  { caller, services: { inputs } }: Workspace,
  requestId: string,
  reply: unknown,
): Promise<string | undefined> {
  const { data } = replySchema.safeParse(reply);
  if (!data || !z.uuid().safeParse(requestId).success) return undefined;
  try {
    const form = new QuestionForm(await inputs.get(caller, requestId));
    const answer: NewAnswer =
      data.action === 'accept'
        ? { result: form.resultOf(data.content ?? {}) }
        : { error: 'The person chose not to answer.' };
    await inputs.answer(caller, requestId, answer);
  } catch (error) {
    if (!(error instanceof BxError)) throw error;
    if (error.code === 'invalid_request') return error.message;
    if (!['already_answered', 'request_closed'].includes(error.code)) throw error;
  }
  return undefined;
}

function propertyOf({ type, title, description, choices }: FormField): Property {
  if (choices) return { type: 'string', title, description, enum: [...choices.keys()] };
  if (type === 'json') return { type: 'string', title, description: description ?? 'As JSON' };
  return { type, title, description } as Property;
}
