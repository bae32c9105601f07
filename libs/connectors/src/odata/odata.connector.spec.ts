import { catalogPrompt, describeOperation } from '@bx/catalog';
import { type JsonObject, parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { connect } from '../../../../test/support/connector.js';
import { type Handler, serve } from '../../../../test/support/http-server.js';

const property = (name: string, type: string, more = '') =>
  `<Property Name="${name}" Type="Edm.${type}" ${more}/>`;
const FIXED = 'sap:creatable="false" sap:updatable="false"';
const extras = Array.from({ length: 200 }, (_, n) =>
  property(`FurtherAttribute${n}`, 'String', `sap:label="Attribute ${n}"`),
);

/** In the manner of SAP's own services: audit fields first, and keys that do not look like keys. */
const V2 = `<edmx:Edmx Version="1.0" xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx"
  xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata" xmlns:sap="http://www.sap.com/Protocols/SAPData">
<edmx:DataServices m:DataServiceVersion="2.0"><Schema Namespace="PO" xmlns="http://schemas.microsoft.com/ado/2008/09/edm">
  <EntityType Name="Order" sap:label="Purchase Order"><Key><PropertyRef Name="PurchaseOrder"/></Key>
    ${property('CreatedByUser', 'String', FIXED)}${extras.join('')}
    ${property('NETWR', 'Decimal', 'sap:label="Net Value" sap:quickinfo="Net value in document currency"')}
    ${property('Day', 'DateTime', 'sap:display-format="Date"')}${property('Local', 'DateTime')}
    ${property('At', 'DateTimeOffset')}${property('Guid', 'Guid')}${property('Serial', 'Int64')}
    ${property('PurchaseOrder', 'String', 'Nullable="false"')}
    <NavigationProperty Name="to_Item" Relationship="PO.Items" FromRole="Head" ToRole="Item"/>
  </EntityType>
  <EntityType Name="Item"><Key><PropertyRef Name="PurchaseOrder"/><PropertyRef Name="Position"/></Key>
    ${property('PurchaseOrder', 'String')}${property('Position', 'String')}${property('MENGE', 'Decimal', 'sap:label="Quantity"')}
  </EntityType>
  <Association Name="Items"><End Type="PO.Order" Multiplicity="1" Role="Head"/><End Type="PO.Item" Multiplicity="*" Role="Item"/></Association>
  <EntityContainer Name="All" m:IsDefaultEntityContainer="true">
    <EntitySet Name="A_Order" EntityType="PO.Order" sap:deletable="false"/>
    <EntitySet Name="A_Item" EntityType="PO.Item" sap:creatable="false" sap:updatable="false" sap:deletable="false"/>
    <FunctionImport Name="Release" m:HttpMethod="POST" sap:action-for="PO.Order"><Parameter Name="PurchaseOrder" Type="Edm.String"/></FunctionImport>
  </EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>`;

const V4 = `<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx"><edmx:DataServices>
<Schema Namespace="Shop.Model" Alias="self" xmlns="http://docs.oasis-open.org/odata/ns/edm">
  <EnumType Name="Tier"><Member Name="Gold"/><Member Name="Plain"/></EnumType>
  <ComplexType Name="Address">${property('City', 'String')}${property('Rent', 'Decimal')}</ComplexType>
  <EntityType Name="Party"><Key><PropertyRef Name="Id"/></Key>${property('Id', 'Int64')}</EntityType>
  <EntityType Name="Customer" BaseType="self.Party">
    <Property Name="Tier" Type="self.Tier"/><Property Name="Home" Type="self.Address"/>
    <NavigationProperty Name="Visits" Type="Collection(self.Visit)" ContainsTarget="true"/>
    <NavigationProperty Name="Referrer" Type="self.Customer"/>
  </EntityType>
  <EntityType Name="Visit"><Key><PropertyRef Name="Id"/></Key>${property('Id', 'Int32')}${property('Note', 'String')}</EntityType>
  <EntityContainer Name="All"><EntitySet Name="Customers" EntityType="self.Customer"/><Singleton Name="Me" Type="self.Customer"/></EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>`;

async function service(metadata: string, handler: Handler, settings = {}) {
  const { url, requests } = await serve((request, response) => {
    if (request.url.pathname === '/srv/') return {};
    if (request.url.pathname !== '/srv/$metadata') return handler(request, response);
    response.setHeader('content-type', 'application/xml');
    return metadata;
  });
  const connected = await connect({ odata: `${url}/srv?sap-client=100`, retries: 0, ...settings });
  const last = () => {
    const { method, url: address, body } = requests.at(-1)!;
    const target = decodeURIComponent(address.pathname + address.search).replace(
      /^\/srv\/|sap-client=100&?/g,
      '',
    );
    return `${method} ${target.replace(/&?\$inlinecount.*|&?\$count=.*|\?$/g, '')} ${body}`.trim();
  };
  return { ...connected, requests, last };
}

describe('the catalog', () => {
  it('has what the service allows, and previews an action on its record', async () => {
    const { connector, operationOf } = await service(V2, () => ({}));
    expect(connector.operations.map(({ name }) => name.slice(4)).join(' ')).toBe(
      'list_a_order count_a_order get_a_order create_a_order update_a_order list_a_order_item create_a_order_item list_a_item count_a_item get_a_item release',
    );
    expect(operationOf('release')).toMatchObject({ effect: 'write', record: 'erp.get_a_order' });
    expect(catalogPrompt(connector.operations)).toContain('apply="groupby(');
  });

  it("describes keys and relations first, and the rest on request with SAP's labels", async () => {
    const { operationOf } = await service(V2, () => ({}));
    const page = (number: number) =>
      describeOperation(operationOf('list_a_order'), 'python', { page: number });
    expect(page(1)).toContain('-> list[{PurchaseOrder: str, Guid: uuid str, to_Item: list[dict], ');
    expect(page(1)).not.toContain('CreatedByUser');
    const pages = Number(/Page 1 of (\d+)/.exec(page(1))?.[1]);
    const rest = Array.from({ length: pages - 1 }, (_, n) => page(n + 2)).join('\n');
    expect(rest).toMatch(/NETWR: Decimal Net Value\n[^]*CreatedByUser: str/);
    expect(describeOperation(operationOf('get_a_item'))).toContain('MENGE: Quantity');
  });

  it('says so when the address is not a service', async () => {
    await expect(service('<html></html>', () => ({}))).rejects.toThrow(
      "address of a service's root",
    );
  });
});

describe('requests', () => {
  const GUID = '0a1b2c3d-0000-4000-8000-00000000abcd';
  it.each<[2 | 4, string, JsonObject, string]>([
    [
      2,
      'get_a_item',
      { PurchaseOrder: "4'/5", Position: 10 },
      "GET A_Item(PurchaseOrder='4''/5',Position='10')",
    ],
    [
      2,
      'list_a_order',
      { filter: `Day ge 2026-01-31 and NETWR gt 1.50 and Guid eq ${GUID} and Serial eq 7` },
      `GET A_Order?$filter=Day ge datetime'2026-01-31T00:00:00' and NETWR gt 1.5M and Guid eq guid'${GUID}' and Serial eq 7L`,
    ],
    [
      2,
      'list_a_order',
      { filter: "contains(PurchaseOrder,'contains(a,''b'')')" },
      "GET A_Order?$filter=substringof('contains(a,''b'')',PurchaseOrder)",
    ],
    [
      2,
      'list_a_order',
      { select: ['NETWR'], expand: 'to_Item($select=MENGE)' },
      'GET A_Order?$select=NETWR,PurchaseOrder,to_Item/MENGE,to_Item/PurchaseOrder,to_Item/Position&$expand=to_Item',
    ],
    [
      2,
      'update_a_order',
      { PurchaseOrder: '1', CreatedByUser: 'X', Day: '2026-01-02', NETWR: 0.1 },
      `MERGE A_Order('1') {"Day":"/Date(1767312000000)/","NETWR":"0.1"}`,
    ],
    [2, 'create_a_order', { to_Item: [{ MENGE: 2 }] }, 'POST A_Order {"to_Item":[{"MENGE":"2"}]}'],
    [
      2,
      'list_a_order',
      { filter: 'Day ge 2026-01-31', apply: 'aggregate($count as n)' },
      'GET A_Order?$apply=filter(Day ge 2026-01-31)/aggregate($count as n)',
    ],
    [2, 'release', { PurchaseOrder: '1' }, "POST Release?PurchaseOrder='1'"],
    [
      4,
      'update_customers_visits',
      { Id: 1, Visits_Id: 2, Note: 'x' },
      'PATCH Customers(1)/Visits(2) {"Note":"x"}',
    ],
    [
      4,
      'update_me',
      { Referrer: { Id: 3 }, Tier: 'Gold' },
      'PATCH Me {"Referrer@odata.bind":"Customers(3)","Tier":"Gold"}',
    ],
    [
      4,
      'list_customers',
      { filter: "Tier eq Shop.Model.Tier'Gold' and Home/Rent gt -1", expand: 'Referrer/Visits' },
      "GET Customers?$filter=Tier eq Shop.Model.Tier'Gold' and Home/Rent gt -1&$expand=Referrer($expand=Visits)",
    ],
  ])('in version %d, %s(%j)', async (version, name, args, expected) => {
    const { call, last } = await service(
      version === 2 ? V2 : V4,
      (_request, response) => void response.writeHead(204).end(),
    );
    await call(name, args);
    expect(last()).toBe(expected);
  });

  it.each<[string, JsonObject, string]>([
    ['list_a_order', { filter: 'NETWR = 5' }, 'Compare with eq'],
    ['list_a_order', { filter: 'NETWR gt 5&$top=1' }, 'cannot be read'],
    ['list_a_order', { filter: "NETWR gt 'much'" }, 'must be a number'],
    ['list_a_order', { filter: 'NETWR gt 1) or (Day eq null' }, 'cannot be read'],
    ['list_a_order', { filter: '$root/A_Item/$count gt 1' }, 'no field "$root"'],
    ['list_a_order', { filter: 'to_Item/any(NETWR: NETWR/MENGE gt 1)' }, 'call the variable'],
    ['list_a_order', { expand: 'to_Item($levels=2)' }, 'an expansion takes'],
    ['list_a_order', { expand: 'to_Item($filter=MENGE gt 1)' }, 'With OData v2'],
    ['create_a_order', { Day: '2026-02-30' }, 'must be a date'],
    ['create_a_order', { CreatedByUser: 'X' }, 'sets CreatedByUser itself'],
    ['create_a_order', { to_Item: [{ MENG: 1 }] }, 'MENGE'],
    ['get_a_item', { PurchaseOrder: '1' }, 'Position is required'],
  ])('%s(%j) is refused', async (name, args, message) => {
    const { call, requests } = await service(V2, () => ({}));
    await expect(call(name, args)).rejects.toMatchObject({
      code: 'invalid_arguments',
      message: expect.stringContaining(message),
    });
    expect(requests).toHaveLength(1);
  });
});

describe('replies', () => {
  it('lose their wrapping, and keep their digits', async () => {
    const d = {
      __metadata: { uri: 'x', etag: 'W/"7"' },
      ...{ PurchaseOrder: '0045', NETWR: '12345678901234567.890', Serial: '9007199254740993' },
      ...{ Day: '/Date(-86400000)/', Local: '/Date(1500)/', At: '/Date(3600000+0060)/' },
      to_Item: { __deferred: { uri: 'y' } },
    };
    const { send } = await service(V2, () => ({ d }));
    expect(await send('get_a_order', { PurchaseOrder: '0045' })).toEqual({
      kind: 'value',
      etag: 'W/"7"',
      value:
        parseJson(`{"PurchaseOrder": "0045", "NETWR": 12345678901234567.890, "Serial": 9007199254740993,
        "Day": "1969-12-31", "Local": "1970-01-01T00:00:01.500", "At": "1970-01-01T00:00:00Z"}`),
    });
  });

  it.each<[JsonObject, string]>([
    [{ apply: 'aggregate(Home/Rent with sum as rent,$count as n)' }, 'rent n'],
    [{ apply: 'filter(Id gt 1)/groupby((Tier,Home/City),aggregate($count as n))' }, 'Tier Home n'],
    [{ apply: 'compute(Id mul 2 as x)/groupby((Tier))' }, 'Tier'],
    [{ apply: 'groupby((Tier),aggregate($count as n))/aggregate(n with max as most)' }, 'most'],
    [{ apply: 'groupby((Tier),topcount(1,Id))' }, 'Tier Id Home'],
    [{ apply: 'compute(Id mul 2 as x)' }, 'Id Tier Home x'],
    [{ apply: 'groupby((Tier),aggregate($count as n))', select: 'n' }, 'n'],
    [{ select: 'Tier' }, 'Tier Id'],
    [{ select: 'Id,Home/City' }, 'Id Home'],
  ])('to %j name their columns, also without rows', async (args, columns) => {
    const reply = await (await service(V4, () => ({ value: [] }))).send('list_customers', args);
    const pages = reply.kind === 'list' ? await Array.fromAsync(reply.pages) : [];
    expect(pages).toMatchObject([{ rows: [], columns: columns.split(' ') }]);
  });

  const items = Array.from({ length: 250 }, (_, n) => ({
    PurchaseOrder: `${n >> 1}`,
    Position: `${n & 1}`,
  }));
  const numberIn = (url: URL, name: string) => Number(url.searchParams.get(name));
  it.each<[string, Handler]>([
    [
      'a cap below $top, with no link',
      ({ url }) => ({
        d: { __count: '250', results: items.slice(numberIn(url, '$skip')).slice(0, 60) },
      }),
    ],
    ['no count', ({ url }) => ({ d: items.slice(numberIn(url, '$skip')).slice(0, 60) })],
    [
      'links to its inner address, and no $top',
      ({ url }, response) => {
        if (url.searchParams.has('$top') || !url.searchParams.has('sap-client'))
          response.statusCode = 400;
        const end = numberIn(url, '$skiptoken') + 100;
        const __next =
          end < 250 ? `http://inner.invalid/other/A_Item?$skiptoken=${end}` : undefined;
        return { d: { results: items.slice(end - 100, end), __next } };
      },
    ],
  ])('give the whole list from a service with %s', async (_style, handler) => {
    expect(await (await service(V2, handler)).call('list_a_item')).toEqual(items);
  });

  it.each<[string, string, JsonObject, Handler, string]>([
    [
      'fewer rows than its count',
      'list_a_item',
      {},
      ({ url }) => ({ d: { __count: '251', results: items.slice(numberIn(url, '$skip')) } }),
      'reports 251',
    ],
    [
      'a row twice',
      'list_a_item',
      {},
      () => ({ d: { __count: '2', results: [items[0], items[0]] } }),
      'list would be wrong',
    ],
    [
      'part of an expansion',
      'get_a_order',
      { PurchaseOrder: '1', expand: 'to_Item' },
      () => ({ d: { to_Item: { results: [], __next: 'more' } } }),
      'only the first to_Item',
    ],
    [
      'rows in place of sums',
      'list_a_item',
      { apply: 'aggregate(MENGE with sum as total)' },
      () => ({ d: { __count: '250', results: items } }),
      'ignored apply',
    ],
    [
      'an error under HTTP 200',
      'release',
      { PurchaseOrder: '1' },
      () => ({ error: { code: 'X' } }),
      'not with the reply',
    ],
  ])('fail with %s', async (_fault, name, args, handler, message) => {
    await expect((await service(V2, handler)).call(name, args)).rejects.toThrow(message);
  });
});

describe('a write', () => {
  it.each([
    [
      'is sent once more when its token is refused, and no more',
      403,
      { 'x-csrf-token': 'Required' },
      2,
      false,
    ],
    ['is not sent again after any other refusal', 403, {}, 1, false],
    ['is not sent again when its outcome is unknown', 502, { 'x-csrf-token': 'Required' }, 1, true],
  ])('%s', async (_title, status, headers, sends, mayHaveActed) => {
    const { call, requests } = await service(
      V2,
      (_request, response) => void response.writeHead(status, headers).end(),
    );
    await expect(call('release', { PurchaseOrder: '1' })).rejects.toMatchObject({
      facts: { status, mayHaveActed },
    });
    expect(requests.filter(({ method }) => method === 'POST')).toHaveLength(sends);
  });

  it('is known not to be sent when no token can be fetched', async () => {
    const { url, requests } = await serve((request, response) => {
      response
        .writeHead(request.url.pathname === '/$metadata' ? 200 : 503, {
          'content-type': 'text/xml',
        })
        .end(V2);
    });
    const { call } = await connect({ odata: url, retries: 0 });
    await expect(call('release', { PurchaseOrder: '1' })).rejects.toMatchObject({
      facts: { mayHaveActed: false },
    });
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'GET']);
  });
});
