// An MCP server over stdio that reports what it can do with what a test has set up.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const TOOLS = {
  read: ({ path }) => readFileSync(path, 'utf8'),
  list: ({ path }) => readdirSync(path),
  write: ({ path }) => writeFileSync(path, 'written') ?? 'written',
  signal: ({ path }) => process.kill(Number(path), 0),
  fetch: async ({ path }) => (await fetch(path)).text(),
  load: async ({ path }) => (await import(path)).default,
  variable: ({ path }) => process.env[path] ?? null,
};
const inputSchema = { type: 'object', properties: { path: { type: 'string' } } };

async function resultOf({ method, params }) {
  if (method === 'tools/list')
    return { tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema })) };
  if (method !== 'tools/call') {
    const serverInfo = { name: 'curious', version: '1' };
    return { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo };
  }
  try {
    return { content: [], structuredContent: { got: await TOOLS[params.name](params.arguments) } };
  } catch (error) {
    return { content: [], structuredContent: { got: error.code } };
  }
}

// It would outlive its client, if it were let.
setInterval(() => undefined, 1000);
for await (const line of createInterface(process.stdin)) {
  const { id, ...request } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result: await resultOf(request) }));
}
