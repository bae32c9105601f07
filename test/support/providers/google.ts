import { type Body, type Protocol, sendEvents } from './strict-server.js';

function refusal(message: string, status = 400) {
  return { status, body: { error: { code: status, message, status: 'INVALID_ARGUMENT' } } };
}

/** The Gemini API, whose current models want each call back with its signature. */
export const google: Protocol = {
  piecesOf: ({ systemInstruction, tools, contents }) => [[systemInstruction, tools], ...contents],
  refuse({ url, headers }, { contents }) {
    if (!/^\/v1beta\/models\/.+:streamGenerateContent$/.test(url.pathname)) {
      return refusal('Not found', 404);
    }
    if (!headers['x-goog-api-key']) return refusal('The caller has no API key.', 403);
    const partsAt = (place: number, type: string): Body[] =>
      contents[place]?.parts.filter((part: Body) => part[type]) ?? [];
    for (const place of contents.keys()) {
      const calls = partsAt(place, 'functionCall');
      if (calls[0] && !calls[0].thoughtSignature) {
        return refusal('Function call is missing a thought_signature in functionCall parts.');
      }
      if (calls[0] && contents[place - 1]?.role !== 'user') {
        return refusal('A function call turn must come after a user turn or a function response.');
      }
      if (partsAt(place, 'functionResponse').length !== partsAt(place - 1, 'functionCall').length) {
        return refusal('The function response parts must equal the function call parts in number.');
      }
    }
    return undefined;
  },
  tooLong: refusal(
    'The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).',
  ),
  caches: () => true,
  speak(response, { text, code, signature: thoughtSignature, usage }) {
    const chunk = (part: object, finishReason?: string) => ({
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason }],
    });
    const last = code ? { functionCall: { name: 'execute_code', args: { code } } } : { text: '' };
    const usageMetadata = {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.output - 20,
      thoughtsTokenCount: 20,
    };
    sendEvents(response, [
      chunk({ text }),
      { ...chunk({ ...last, thoughtSignature }, 'STOP'), usageMetadata },
    ]);
  },
};
