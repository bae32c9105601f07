import type { AuditRecord } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { EXPORT_FORMATS } from './export-formats.js';

function throughCsv(fields: Partial<AuditRecord>) {
  const { csv } = EXPORT_FORMATS;
  const text = csv.heading + csv.write([{ seq: 1, detail: {}, ...fields } as AuditRecord]);
  const rows = parse<Record<string, string>>(text, { columns: true, bom: true });
  expect(rows).toHaveLength(1);
  return rows[0]!;
}

describe('a CSV export', () => {
  it.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '\r1', '\n1', '  =1', '＝1', '\0=1'])(
    'keeps %j as text',
    (subject) => expect(throughCsv({ subject }).subject).toBe(`'${subject}`),
  );

  it.each(['a,"b"\r\nc', '北京😀', 'a=1', "O'Neil"])('leaves %j as it is', (operation) => {
    expect(throughCsv({ operation }).operation).toBe(operation);
  });

  it('starts no formula where a spreadsheet splits at semicolons, and JSON keeps its meaning', () => {
    const payload = { note: 'a;=1+1; b' };
    const row = throughCsv({ operation: 'a;=1+1;b\n@c', subject: '\r=1', payload });
    expect(row).toMatchObject({ operation: "a;'=1+1;b\n'@c", subject: "'\r'=1" });
    expect(row.payload).toBe(String.raw`{"note":"a\u003b=1+1; b"}`);
    expect(JSON.parse(row.payload!)).toEqual(payload);
  });

  it('says where it cut a cell that a spreadsheet could not hold', () => {
    const { detail } = throughCsv({ detail: { masked: 'x'.repeat(40_000) } });
    expect(detail).toMatch(/^.{32000}… \(cut\)$/);
  });
});
