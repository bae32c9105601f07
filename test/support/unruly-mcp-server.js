// An MCP server over stdio that does what the SDK's own would not.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const TOOLS = {
  mirror: (line) => `{"content":[],"structuredContent":${/"arguments":(\{.*?\})/.exec(line)[1]}}`,
  crash: () => process.exit(3),
  flood: () => JSON.stringify({ content: [{ type: 'text', text: 'x'.repeat(200_000) }] }),
  hang: () => undefined,
  fail: () => '{"isError":true,"content":[{"type":"text","text":"No such order"}]}',
  lose: () => '{"isError":true,"content":[{"type":"text","text":"The ERP timed out"}]}',
  decline: () => '{"content":[],"structuredContent":{"success":false}}',
  pid: () => `{"content":[],"structuredContent":{"pid":${process.pid}}}`,
};
const properties = { 'order-id': { type: 'integer' }, total: { type: 'number' } };
const tools = [...Object.keys(TOOLS), 'Fail'].map((name) => {
  return { name, inputSchema: { type: 'object', properties }, annotations: { readOnlyHint: true } };
});

function resultOf({ method, params }, line) {
  if (method === 'tools/list') return JSON.stringify({ tools });
  if (method === 'tools/call') {
    appendFileSync('calls.log', `${params.name}\n`);
    return TOOLS[params.name](line);
  }
  const serverInfo = { name: 'unruly', version: '1' };
  return JSON.stringify({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo });
}

console.log('Starting up…');
for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  const result = 'id' in message && resultOf(message, line);
  if (result) console.log(`{"jsonrpc":"2.0","id":${message.id},"result":${result}}`);
}
