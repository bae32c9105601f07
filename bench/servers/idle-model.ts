// Not a model: it ends every run at once, without any code.

import { serve } from './serve.js';

const delta = { role: 'assistant', content: 'Ready.' };
const chunk = JSON.stringify({ choices: [{ index: 0, delta, finish_reason: 'stop' }] });

serve((request, response) => {
  request.resume();
  response.setHeader('content-type', 'text/event-stream').end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
});
