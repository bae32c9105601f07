// Not a model: it replies at once with the three cells in turn, then repeats the last one's output.

import { json } from 'node:stream/consumers';
import { IN_JAVASCRIPT, inPython } from '../three-cells.js';
import { serve } from './serve.js';

interface Message {
  role: string;
  content: string;
}

function replyTo(messages: Message[]): string {
  const isPython = messages[0]?.content.includes('by writing Python');
  const [language, cells] = isPython ? ['python', inPython('bx.erp.')] : ['js', IN_JAVASCRIPT];
  const cell = cells[messages.filter(({ role }) => role === 'assistant').length];
  return cell ? `\`\`\`${language}\n${cell}\n\`\`\`` : String(messages.at(-1)?.content);
}

serve((request, response) => {
  void json(request).then((body) => {
    const delta = {
      role: 'assistant',
      content: replyTo((body as { messages: Message[] }).messages),
    };
    const chunk = JSON.stringify({ choices: [{ index: 0, delta, finish_reason: 'stop' }] });
    response
      .setHeader('content-type', 'text/event-stream')
      .end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
  });
});
