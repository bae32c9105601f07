import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Json, JsonObject } from '@bx/contract';
import type { Field, UpstreamError } from '@bx/plugin';
import { expect, it } from '@jest/globals';
import { load } from 'js-yaml';
import { atEnd, scratchFile } from '../support/scratch.js';
import { connectExample, DOCUMENTS, GUID, type Vendor, withDocuments } from './vendors.js';

const PRISM = createRequire(import.meta.url).resolve('@stoplight/prism-cli');

/** Prism takes minutes over the large documents, so by default it gets a few of their paths. */
const IS_WHOLE = !!process.env.BX_EVERY_OPERATION;
const SAMPLED: Record<Vendor, RegExp> = {
  xero: /^\/(Accounts|Invoices\/\{InvoiceID\}\/pdf|Currencies|Items$|Contacts.*CISSettings)/,
  'business-central':
    /^\/companies\(\{company_id\}\)\/(currencies|trialBalance|journals|attachments)/,
  'amazon-vendor': /^/,
  adyen: /^/,
};

const SAMPLES: Record<string, Json> = {
  int: 1,
  float: 1.5,
  Decimal: 12.5,
  bool: true,
  'date str': '2026-03-09T00:00:00+09:00',
  'date-time str': '2026-03-09T10:00:00Z',
  // Xero declares raw bytes as `format: byte`, which Prism takes to mean base64. These are both.
  File: { $file: { name: 'a.bin', mediaType: 'image/png', base64: btoa('AAAA') } },
};
/** Where a schema asks for more than the catalog's type shows. */
const BY_NAME: Record<string, Json> = { currency: 'EUR', currencyCode: 'EUR', Code: 'USD' };

/** Built from the catalog alone, as a model would: what is required, and one field of each body. */
function sampleOf({ name, type, fields = [] }: Field): Json {
  if (name in BY_NAME && type.startsWith('str')) return BY_NAME[name]!;
  if (type.startsWith('list[')) return [sampleOf({ name, type: type.slice(5), fields })];
  const first = type.split(/[|\]]/)[0]!;
  if (first === 'dict') return requiredOf(fields);
  return first.startsWith('"') ? JSON.parse(first) : (SAMPLES[first] ?? GUID);
}

function requiredOf(fields: Field[], also: (field: Field) => boolean = () => false): JsonObject {
  const wanted = fields.filter((field) => field.required || also(field));
  return Object.fromEntries(wanted.map((field) => [field.name, sampleOf(field)]));
}

function documentOf(vendor: Vendor) {
  const whole = load(readFileSync(DOCUMENTS[vendor], 'utf8')) as { paths: object };
  const paths = Object.entries(whole.paths).filter(
    ([path]) => IS_WHOLE || SAMPLED[vendor].test(path),
  );
  return { ...whole, paths: Object.fromEntries(paths) };
}

/** Prism spends most of its time checking the vendor's own example replies against their schemas. */
function withoutSchemasOfExamples(key: string, value: { example?: unknown }) {
  const isReply = key === 'responses';
  const bare = (_key: string, media: typeof value) =>
    media?.example && 'schema' in media ? { example: media.example } : media;
  return isReply ? JSON.parse(JSON.stringify(value, bare)) : value;
}

async function startPrism(document: string) {
  const child = spawn(process.execPath, [PRISM, 'mock', '-h', '127.0.0.1', '-p', '0', document], {
    env: {},
  });
  atEnd(() => child.kill());
  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    const read = (text: Buffer) => {
      output = output.slice(-1000) + text;
      const address = /listening on (http:\/\/[\d.]+:\d+)/.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    child.on('close', () => reject(new Error(`Prism ended: ${output}`)));
  });
  return { url, stop: () => child.kill() };
}

withDocuments('Prism, which checks requests against the same document,', () => {
  it.concurrent.each<[Vendor, string, JsonObject]>([
    ['xero', 'PUT /Accounts', { Code: 7 }],
    ['business-central', `POST /companies(${GUID})/currencies`, { code: 7 }],
    ['amazon-vendor', 'POST /vendor/orders/v1/acknowledgements', { acknowledgements: 7 }],
    ['adyen', 'POST /transfers', { amount: 7 }],
  ])(
    'accepts a request for each read and write of %s',
    async (vendor, route, badBody) => {
      const document = documentOf(vendor);
      const openapi = scratchFile('api.json', JSON.stringify(document));
      const prism = await startPrism(
        scratchFile('mock.json', JSON.stringify(document, withoutSchemasOfExamples)),
      );
      const { connector, send } = await connectExample(vendor, prism.url, {
        openapi,
        hide: [],
        operations: {},
        fixed: {},
        errorWhen: undefined,
      });
      expect(connector.skipped).toEqual([]);
      expect(new Set(connector.operations.map(({ effect }) => effect)).size).toBe(2);

      const refused: string[] = [];
      for (const { name, parameters, returns } of connector.operations) {
        // Xero has both /Journals/{JournalID} and /Journals/{JournalNumber}; Prism sees only the second.
        if (name === 'erp.get_journal' && vendor === 'xero') continue;
        const extra = parameters.findLast(
          ({ inBody, type }) => inBody && /^(list|Decimal|date|bool)/.test(type),
        );
        try {
          const args = requiredOf(parameters, (one) => one === extra);
          const reply = await send(name.slice('erp.'.length), args, { first: 1 });
          expect([name, reply.kind === 'list']).toEqual([name, returns.list]);
          // Prism has only one page to give.
          if (reply.kind === 'list') await reply.pages[Symbol.asyncIterator]().next();
        } catch (error) {
          const { message, facts } = error as UpstreamError;
          // The request passed. Prism's reply has `errors` filled in too, or is more than it can make up.
          if (message.endsWith('a page came with errors')) continue;
          if (JSON.stringify(facts?.body ?? '').includes('SCHEMA_TOO_COMPLEX')) continue;
          refused.push(
            `${name}: ${message.slice(0, 150)} ${JSON.stringify(facts?.body)?.slice(0, 300)}`,
          );
        }
      }
      expect(refused).toEqual([]);

      const [method, path] = route.split(' ');
      const control = await fetch(prism.url + path, {
        method,
        body: JSON.stringify(badBody),
        headers: {
          'content-type': 'application/json',
          authorization: 'Bearer a',
          'x-api-key': 'a',
          'xero-tenant-id': 'a',
        },
      });
      expect([400, 422]).toContain(control.status);
      prism.stop();
    },
    1_200_000,
  );
});
