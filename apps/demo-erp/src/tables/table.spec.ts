import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { ErpClient } from '../../test/erp-client.js';

async function served(content: string | Buffer): Promise<string> {
  const erp = await ErpClient.serving({ 'parts.csv': content });
  const { text } = await erp.send('/tables/parts').finally(() => erp.close());
  return text.slice('{"results":'.length, text.lastIndexOf(',"total"'));
}

const PLAIN = 'id,name,price\n1,螺栓,1201.50\n2,Nut,\n';
const utf16 = () => Buffer.from(`\uFEFF${PLAIN}`, 'utf16le');

describe('reading a CSV file', () => {
  it.each([
    ['plain UTF-8', PLAIN],
    ['a byte-order mark', `\uFEFF${PLAIN}`],
    ['UTF-16LE', utf16()],
    ['UTF-16BE', utf16().swap16()],
    ['CRLF', PLAIN.replaceAll('\n', '\r\n')],
    ['tabs', PLAIN.replaceAll(',', '\t')],
    ['tabs and quotes', 'id\tname\tprice\n1\t"螺栓"\t1201.50\n2\t"Nut"\t\n'],
    ['semicolons and a decimal comma', 'id;name;price\n1;螺栓;1.201,50\n2;Nut;'],
    ['a declared separator', `sep=|\n${PLAIN.replaceAll(',', '|')}`],
    ['blank lines and padding', '\n\nid,name,price,\n,,,\n1,螺栓,1201.50,\n \n2,Nut,,\n\n'],
    ['stray spaces', ' id , name,price \n1, "螺栓" , 1201.50\n2 ,Nut , \n'],
  ])('takes %s', async (_title, content) => {
    expect(await served(content)).toBe(
      '[{"id":1,"name":"螺栓","price":1201.50},{"id":2,"name":"Nut","price":null}]',
    );
  });

  it.each([
    ['201.0400', '9007199254740993', '201.0400', '9007199254740993'],
    ['98011', '01234', '"98011"', '"01234"'],
    ['+8655501', '12E3', '"+8655501"', '"12E3"'],
    ['58', 'M', '"58"', '"M"'],
    ['"1,234.50"', '(.5)', '"1,234.50"', '"(.5)"'],
    ['"1,234.50"', '(0.50)', '1234.50', '-0.50'],
    ['１２．５', '.5', '12.5', '0.5'],
    ['1.234', '1.5e-3', '1.234', '1.5e-3'],
    ['2024/1/5', '2024年2月17日', '"2024-01-05"', '"2024-02-17"'],
    ['05/01/2024', '17/02/2024', '"2024-01-05"', '"2024-02-17"'],
    ['5 Jan 2024', '17-Feb-2024 8:30', '"2024-01-05"', '"2024-02-17T08:30:00"'],
    ['2024/2/28', '2024/2/30', '"2024/2/28"', '"2024/2/30"'],
    ['5" bolt', '"a\nb"', '"5\\" bolt"', '"a\\nb"'],
  ])('types the column %j, %j from all its rows', async (one, two, first, second) => {
    expect(await served(`k,v\na,${one}\nb,${two}`)).toBe(
      `[{"k":"a","v":${first}},{"k":"b","v":${second}}]`,
    );
  });

  it('lets one column settle how another is written', async () => {
    expect(await served('count;price\n1.200;2,5')).toBe('[{"count":1200,"price":2.5}]');
  });

  it('returns any quoted text as it was', async () => {
    const texts = fc.array(fc.string({ unit: fc.constantFrom(...'a,;"\n\t 螺') }), { size: '+1' });
    const property = fc.asyncProperty(texts, async (middles) => {
      const rows = middles.map((middle, id) => ({ id, text: `<${middle}>` }));
      const lines = rows.map(({ id, text }) => `${id},"${text.replaceAll('"', '""')}"`);
      expect(await served(['id,text', ...lines].join('\n'))).toBe(JSON.stringify(rows));
    });
    await fc.assert(property, { numRuns: 20 });
  });

  it.each([
    ['', 'line 1: the file is empty'],
    [Buffer.from('id,name\n1,Müller', 'latin1'), 'line 2: the text is not valid UTF-8'],
    [Buffer.from(PLAIN, 'utf16le'), 'line 1: the text holds a NUL character'],
    ['PK\x03\x04', 'line 1: this is a workbook'],
    ['id,name\n\n1,"a\nb"\n2,c,d', 'line 5: found 3 cell(s), but the header on line 1 has 2'],
    ['id,name\n1', 'line 2: found 1 cell(s)'],
    ['Parts\nid;name\n1;a', 'line 2: found 2 cell(s)'],
    ['Parts,\nid,name\n1,a', 'line 1: column 2 has values but no name'],
    ['id,name\n1,a\n2,"b\n3,c\n', 'line 3: a quoted cell is not closed'],
    ['id,name\n1,"a\n2,"b"\n', 'line 2: a quoted cell is not closed'],
    ['id,id\n1,2', 'line 1: two columns are called "id"'],
    ['1,Bolt\n2,Nut', 'line 1: "1" is a value, not a column name'],
    ['id,name\n1,a\nid,name', 'line 3: the header is repeated'],
    ['id,mass\n,kg\n1,2.5', 'line 2: "kg" is in a row of units'],
    ['id,mass\n1,2\nTotal,2', 'line 3: "Total" starts a row of totals'],
    ['a,b;c\n1,2;3', 'line 1: the separator could be "," or ";"'],
    ['id;mass\n1;1.234', 'line 2: "1.234" in column "mass" is 1.234 with a decimal point, or 1234'],
    ['id,due\n1,01/02/2024', 'line 2: "01/02/2024" in column "due" is 2024-02-01 with the day'],
  ])('refuses file %#, naming the line and the cause', async (content, message) => {
    await expect(served(content)).rejects.toThrow(`parts.csv, ${message}`);
  });
});
