// Serves purchasing.cds as OData v4 and v2, and prints its address.
// Arguments: the folder that CAP is installed in, a database file, and how many orders to make.

import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const [installed, file, orders] = process.argv.slice(2);
const require = createRequire(join(installed, 'package.json'));
process.chdir(installed);
process.env.CDS_CONFIG = JSON.stringify({
  requires: {
    db: { kind: 'sqlite', credentials: { url: file } },
    auth: 'dummy',
    queue: false,
    scheduling: false,
  },
  log: {
    levels: {
      cds: 'error',
      cov2ap: 'silent',
      'cov2ap/hpm': 'silent',
      odata: 'silent',
      error: 'silent',
    },
  },
});
const cds = require('@sap/cds');

const from = join(import.meta.dirname, 'purchasing.cds');
await cds.deploy(from, { silent: true }).to(await cds.connect.to('db'));
fill(new DatabaseSync(file), Number(orders));

// CAP would listen on every interface.
const app = require('express')();
const server = app.listen(0, '127.0.0.1');
await once(server, 'listening');
app.listen = () => server;
const url = `http://127.0.0.1:${server.address().port}`;

app.use(require('@cap-js-community/odata-v2-adapter')({ target: url }));
cds.on('serving', (service) => service.prepend(() => implement(service)));
await cds.server({ app, from });
cds.emit('listening', { server, url });
process.stdout.write(`${url}\n`);
// Nothing is left running if the test is killed.
process.stdin.on('close', () => process.exit()).resume();

function implement(service) {
  const { Orders, OrderItems, Notices } = service.entities;
  const { SELECT, INSERT, UPDATE } = cds.ql;
  const idOf = ({ params: [key] }) => key.ID ?? key;

  service.on('approve', async (request) => {
    await UPDATE(Orders, idOf(request)).with({ status: 'approved', note: request.data.note });
    return SELECT.one.from(Orders, idOf(request));
  });
  service.on('itemCount', async (request) => {
    return (await SELECT.from(OrderItems).where({ order_ID: idOf(request) })).length;
  });
  service.on('ordersSince', ({ data }) => SELECT.from(Orders).where`orderedOn >= ${data.day}`);
  service.on('spendWith', async ({ data }) => {
    const rows = await SELECT.from(Orders).where({ supplier_ID: data.supplier });
    return rows.reduce((sum, { amount }) => sum + Number(amount), 0).toFixed(2);
  });
  service.on('announce', async ({ data }) => {
    const notice = { ID: cds.utils.uuid(), text: data.text };
    await INSERT.into(Notices).entries(notice);
    return notice;
  });
}

/** Odd orders are of the region EU, and even ones of US. Each has two items. */
function fill(db, count) {
  db.exec(`
    PRAGMA journal_mode = WAL;
    INSERT INTO Purchasing_Suppliers (ID, name, country, iban) VALUES
      ('S1', 'Anker Metall', 'DE', 'DE89370400440532013000'),
      ('S2', 'O''Brien & Sons', 'IE', 'IE29AIBK93115212345678'),
      ('S3', 'Corvo Plastics', 'IT', 'IT60X0542811101000000123456');
    WITH RECURSIVE ids(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM ids WHERE n < ${count})
    INSERT INTO Purchasing_Orders
      (ID, createdAt, createdBy, modifiedAt, region, status, amount, barcode, orderedOn, dueAt, cutOff, supplier_ID)
    SELECT n, '2026-01-01T00:00:00.000Z', 'import', '2026-01-01T00:00:00.000Z', iif(n % 2, 'EU', 'US'),
      'open', n * 791903 % 9000000 / 100.0, 9007199254740992 + n, date('2026-01-01', (n % 300) || ' days'),
      '2026-11-30T08:15:00Z', '17:30:00', 'S' || (n % 3 + 1)
    FROM ids;
    INSERT INTO Purchasing_OrderItems (order_ID, position, material, quantity, price)
    SELECT ID, position, 'M-' || ((ID + position) % 7), ID % 9 + 1, ID % 50 + 0.25
    FROM Purchasing_Orders, (SELECT 10 AS position UNION SELECT 20);
  `);
  db.close();
}
