import type { Received } from '../http-server.js';
import { invalid } from './chat.js';
import { type Body, type Protocol, type Refusal, sendEvents } from './strict-server.js';

/** The Responses API, for an organisation that lets it retain nothing. */
function responses(refuseAccess: (request: Received) => Refusal | undefined): Protocol {
  return {
    piecesOf: ({ tools, input: [system, ...items] }) => [[system, tools], ...items],
    refuse: (request, body) => refuseAccess(request) ?? refuseBody(body),
    tooLong: invalid('Your input exceeds the context window of this model.'),
    caches: () => true,
    speak(response, { text, code, callId, signature, usage }) {
      const reasoning = { type: 'reasoning', id: `rs_${callId}`, summary: [] };
      const message = { type: 'message', id: `msg_${callId}`, role: 'assistant' };
      const call = {
        type: 'function_call',
        id: `fc_${callId}`,
        call_id: callId,
        name: 'execute_code',
      };
      const item = (stage: string, output_index: number, item: object) => ({
        type: `response.output_item.${stage}`,
        output_index,
        item,
      });
      const calling = [
        item('added', 2, { ...call, arguments: '' }),
        item('done', 2, { ...call, arguments: JSON.stringify({ code }), status: 'completed' }),
      ];
      const counts = {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cached },
        output_tokens: usage.output,
      };
      sendEvents(response, [
        { type: 'response.created', response: { id: 'resp', created_at: 1, model: 'gpt-5' } },
        item('added', 0, reasoning),
        item('done', 0, { ...reasoning, encrypted_content: signature }),
        item('added', 1, message),
        { type: 'response.output_text.delta', item_id: message.id, output_index: 1, delta: text },
        item('done', 1, message),
        ...(code ? calling : []),
        { type: 'response.completed', response: { usage: counts } },
      ]);
    },
  };
}

function refuseBody(body: Body): Refusal | undefined {
  const unsupported = ['max_tokens', 'messages', 'temperature'].find((name) => name in body);
  if (unsupported) return invalid(`Unsupported parameter: '${unsupported}'.`);
  const items: Body[] = body.input;
  const isStored = ({ type, encrypted_content }: Body) =>
    type === 'item_reference' || (type === 'reasoning' && !encrypted_content);
  if (items.some(isStored)) return invalid('Item not found. Items are not persisted.', 404);

  for (const [place, { type, id, call_id }] of items.entries()) {
    const [earlier, next] = [items.slice(0, place), items[place + 1]];
    if (type === 'reasoning' && next?.role !== 'assistant' && next?.type !== 'function_call') {
      return invalid(`Item '${id}' of type 'reasoning' was provided without its following item.`);
    }
    if (type === 'function_call' && id && !earlier.some((one) => one.id === `rs_${call_id}`)) {
      return invalid(`Item '${id}' was provided without its required 'reasoning' item.`);
    }
    if (type === 'function_call_output' && !earlier.some((one) => one.call_id === call_id)) {
      return invalid(`No tool call found for function call output with call_id ${call_id}.`);
    }
  }
  return undefined;
}

export const openAi = responses(({ url, headers }) => {
  if (url.pathname !== '/v1/responses') return invalid('Use /v1/responses with this model.');
  return headers.authorization ? undefined : invalid('You did not provide an API key.', 401);
});

/** The v1 path takes no dated version, and the older path needs one. */
export const azure = responses(({ url, headers }) => {
  const isDated = /^\d/.test(url.searchParams.get('api-version') ?? '');
  if (url.pathname !== (isDated ? '/openai/responses' : '/openai/v1/responses')) {
    return invalid('Resource not found', 404);
  }
  return headers['api-key'] ? undefined : invalid('Access denied due to missing key', 401);
});
