import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import pg from 'pg';
import { z } from 'zod';
import { eventually } from '../support/eventually.js';
import { serveMcp } from '../support/mcp-server.js';
import { denied, expectOutcomes } from '../support/outcomes.js';
import { scratchDir } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const ORDERS = [
  { id: 1, region: 'EU' },
  { id: 2, region: 'US' },
];
const LINES = [
  { id: 10, order_id: 1 },
  { id: 20, order_id: 2 },
];
const SUPPLIERS = [{ id: 1, region: 'US' }];
const closed: number[] = [];
let stack: Stack;

/** Its tools declare no result, and write their data as text. */
function salesTools() {
  const server = new McpServer({ name: 'sales', version: '1' });
  const tool = (name: string, answer: (id: number) => unknown, key?: string) =>
    server.registerTool(
      name,
      {
        inputSchema: z.object(key ? { [key]: z.int() } : {}),
        annotations: { readOnlyHint: !name.startsWith('close') },
      },
      (args) => {
        const value = answer(args[key ?? ''] as number);
        const text = typeof value === 'string' ? value : JSON.stringify(value);
        return { content: [{ type: 'text', text }] };
      },
    );
  tool('list_orders', () => ORDERS);
  tool('get_order', (id) => ORDERS[id - 1], 'id');
  tool('late_orders', () => ({ orders: ORDERS, total: 2 }));
  tool('list_lines', () => LINES);
  tool('order_lines', (id) => [LINES[id - 1]], 'order_id');
  tool('get_briefing', () => 'Order 2 is late.');
  tool('best_parts', () => [{ part: 'Bolt' }]);
  tool('list_suppliers', () => ({ suppliers: SUPPLIERS }));
  tool('close_order', (id) => ({ closed: closed.push(id) }), 'order_id');
  return server;
}

const TABLES = `
  CREATE TABLE orders (id, region) AS VALUES (1, 'EU'), (2, 'US');
  CREATE TABLE lines (id, order_id) AS VALUES (10, 1), (20, 2);
  CREATE TABLE suppliers (id, region) AS VALUES (1, 'US')`;

function roleFor(connector: string, viaNames: string[]) {
  const named = (...names: string[]) => names.map((name) => `${connector}.${name}`);
  const own = { operations: named('list_orders'), where: 'region == user.region' };
  const via = { field: 'order_id', operation: `${connector}.get_order` };
  const rows = viaNames.length > 0 ? [own, { operations: named(...viaNames), via }] : [own];
  return { read: ['*'], writeUnattended: ['*'], rows };
}

beforeAll(async () => {
  const handler = createMcpHandler(salesTools);
  const { url } = await serveMcp((request) => handler.fetch(request));
  const dataDir = scratchDir();
  const socket = encodeURIComponent(join(dataDir, 'run'));
  const database = `postgres://bx@localhost:5432/sales?host=${socket}`;
  const queries = {
    list_orders: 'SELECT * FROM orders',
    get_order: 'SELECT * FROM orders WHERE id = :id',
    overdue: 'SELECT id, region, 3 AS days FROM orders',
    by_area: 'SELECT region, count(*)::int AS n FROM orders GROUP BY 1',
    how_many: 'SELECT count(*) AS n FROM orders',
    list_lines: 'SELECT * FROM lines',
    list_suppliers: 'SELECT * FROM suppliers',
  };
  const connectors = {
    tools: { mcp: { url, trustReadOnlyHints: true } },
    dwh: { sql: { url: database, queries } },
  };
  const roles = {
    tools_plain: roleFor('tools', []),
    tools_via: roleFor('tools', ['list_lines', 'order_lines', 'close_order']),
    dwh_plain: roleFor('dwh', []),
    dwh_via: roleFor('dwh', ['list_lines']),
  };
  const keys = keysFor(Object.fromEntries(Object.keys(roles).map((role) => [role, [role]]))).map(
    (key) => ({ ...key, attributes: { region: 'EU' } }),
  );
  const acme = { keys, roles, connectors, agents: { helper: {} } };
  stack = await Stack.start({ tenants: { acme } }, { dataDir });

  await stack.sql('CREATE DATABASE sales');
  const client = new pg.Client(database);
  await client.connect();
  await client.query(TABLES).finally(() => client.end());
  await eventually(async () =>
    (await stack.as('dwh_plain').catalog({ q: 'overdue' })).some(
      ({ name }) => name === 'dwh.overdue',
    ),
  );
});

it("holds for an MCP server's tools, which have no schemas", async () => {
  await expectOutcomes(stack, 'tools_plain', 'tools', {
    'late_orders()': { orders: [ORDERS[0]], total: null },
    'get_order(id=2)': denied('outside your row scope'),
    'list_lines()': denied('field: order_id, operation: tools.get_order'),
    'order_lines(order_id=2)': denied('field: order_id, operation: tools.get_order'),
    'close_order(order_id=2)': denied('field: order_id, operation: tools.get_order'),
    'get_briefing()': denied('unrelated: '),
    'best_parts()': [{ part: 'Bolt' }],
    'list_suppliers()': { suppliers: SUPPLIERS },
  });
  await expectOutcomes(stack, 'tools_via', 'tools', {
    'list_lines()': [LINES[0]],
    'order_lines(order_id=1)': [LINES[0]],
    'order_lines(order_id=2)': denied('outside your row scope'),
    'close_order(order_id=2)': denied('outside your row scope'),
    'close_order(order_id=1)': { closed: 1 },
  });
  expect(closed).toEqual([1]);
});

it('holds for SQL queries, by the tables that they read', async () => {
  await expectOutcomes(stack, 'dwh_plain', 'dwh', {
    'overdue()': [{ ...ORDERS[0], days: 3 }],
    'by_area()': [{ region: 'EU', n: 1 }],
    'how_many()': denied('unrelated: '),
    'list_lines()': denied('field: order_id, operation: dwh.get_order'),
    'list_suppliers()': SUPPLIERS,
  });
  await expectOutcomes(stack, 'dwh_via', 'dwh', { 'list_lines()': [LINES[0]] });
});

it('holds for the same records in another connector', async () => {
  await expectOutcomes(stack, 'tools_plain', 'dwh', {
    'list_orders()': [ORDERS[0]],
    'overdue()': [{ ...ORDERS[0], days: 3 }],
    'how_many()': denied('unrelated: '),
    'list_suppliers()': SUPPLIERS,
  });
});
