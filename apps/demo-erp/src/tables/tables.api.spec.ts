import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { validate } from '@scalar/openapi-parser';
import { ErpClient } from '../../test/erp-client.js';

const ORDERS = `Name,ID,Total,Due,Seen
a,9007199254740992,9.5000,2024-01-31,2024-01-31T15:00:00
b,9007199254740993,10.0000,2024-02-01,2024-02-01T00:00:00
c,7,,,
`;

describe('serving a folder', () => {
  let erp: ErpClient;
  beforeAll(async () => {
    erp = await ErpClient.serving({
      'PurchaseOrderHeader.CSV': ORDERS,
      '供应商 名单.csv': '名称,评级\n云岭,5\n蓝鹭,3',
      'odd.csv': 'offset,limit,__proto__,constructor,limit_gte\n1,2,a,b,c\n3,4,d,e,f',
      '._odd.csv': '\0',
      'README.md': 'Not a table',
    });
  });
  afterAll(() => erp.close());

  it('describes each CSV file as a typed operation', async () => {
    const { text } = await erp.send('/openapi.json');
    const ids = [...text.matchAll(/"operationId":"(.+?)"/g)].map(([, id]) => id);

    expect(await validate(text)).toMatchObject({ valid: true });
    expect(ids).toEqual(['list_purchase_order_header', 'list_odd', 'list_供应商_名单']);
    expect(text).toContain('"ID":{"type":"integer"}');
    expect(text).toContain('"Total":{"type":["number","null"]}');
    expect(text).toContain('"__proto__":{"type":"string"}');
  });

  it.each([
    ['Name=b', 'b'],
    ['ID=9007199254740993', 'b'],
    ['ID_lte=9007199254740992', 'ac'],
    ['Total=10', 'b'],
    ['Total_gte=9.5&Total_lte=9.99', 'a'],
    ['Due_lte=2024-01-31', 'a'],
    ['Seen_lte=2024-01-31', 'a'],
    ['Seen_gte=2024-01-31T15:00:01', 'b'],
    ['ID_gte=8&offset=1&limit=1', 'b'],
  ])('filters by %s', async (query, names) => {
    const { body } = await erp.send(`/tables/purchase_order_header?${query}`);
    expect(body.results.map(({ Name }) => Name).join('')).toBe(names);
  });

  it.each(['Name_gte=a', 'ID=seven', 'Due=2024-02-30', 'ID=1&ID=2'])(
    'refuses the filter %s',
    async (query) => {
      const { body } = await erp.send(`/tables/purchase_order_header?${query}`);
      const detail = expect.stringContaining(`"${query.split('=')[0]}"`);
      expect(body).toMatchObject({ status: 400, detail });
    },
  );

  it('serves Chinese names, to any tenant', async () => {
    const { body } = await erp.send('/tables/供应商_名单?评级_gte=4', { token: 'initech' });
    expect(body).toEqual({ results: [{ 名称: '云岭', 评级: 5 }], total: 1 });
  });

  it.each([
    'offset=1',
    'offset_eq=3',
    'limit_gte=3',
    'limit_gte_eq=f',
    '__proto___eq=d',
    'constructor=e',
  ])('keeps awkward column names usable with %s', async (query) => {
    expect((await erp.send(`/tables/odd?${query}`)).text).toContain(
      '[{"offset":3,"limit":4,"__proto__":"d","constructor":"e","limit_gte":"f"}]',
    );
  });

  it.each([
    [{ 'notes.txt': '' }, 'holds no .csv files'],
    [{ 'OpenOrders.csv': 'a', 'open-orders.csv': 'a' }, 'would both be list_open_orders'],
    [{ '--.csv': 'a' }, 'the name needs a letter or a digit'],
  ])('refuses the folder %j', async (files, message) => {
    await expect(ErpClient.serving(files)).rejects.toThrow(message);
  });

  it('names a folder that is missing', async () => {
    await expect(ErpClient.start({ dataDir: 'no-such-folder' })).rejects.toThrow(
      'Cannot read the data folder no-such-folder',
    );
  });
});
