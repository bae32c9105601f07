import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { denied, expectOutcomes } from '../support/outcomes.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { describeTryton, startTryton, type Tryton } from '../support/tryton.js';
import { moveOn } from '../support/waits.js';

const PARTIES = 120;
const CITIES = ['Delft', 'Gouda', 'Ghent'];

const exampleOf = (file: string) =>
  parse(readFileSync(`examples/tryton/${file}`, 'utf8')).tenants.main;

describeTryton('real Tryton', () => {
  let tryton: Tryton;
  let stack: Stack;
  const exec = async (who: string, code: string) => (await stack.session(who, 'helper')).exec(code);
  const nameOf = (id: number) =>
    tryton.sql(`SELECT name FROM party_party WHERE id = ${id}`)[0]!.name;

  beforeAll(async () => {
    tryton = await startTryton();
    const parties = Array.from({ length: PARTIES }, (_, n) => ({
      name: `Party ${n + 1}`,
      addresses: [
        ['create', Array.from({ length: n === 70 ? 3 : 1 }, () => ({ city: CITIES[n % 3] }))],
      ],
      contact_mechanisms: n ? [] : [['create', [{ type: 'email', value: 'first@example.com' }]]],
    }));
    await tryton.call('party.party.create', parties);
    await tryton.call('currency.currency.create', [{ name: 'Euro', code: 'EUR' }]);

    const [plugin, http] = [exampleOf('bx.yaml'), exampleOf('http.yaml')];
    plugin.connectors.tryton.plugin = resolve('examples/tryton/tryton.js');
    const acme = {
      keys: [
        { ...plugin.keys[0], secret: secretOf('ana') },
        ...keysFor({ cy: ['caller'], una: ['trusted'], bo: ['admin'] }),
      ],
      connectors: { ...plugin.connectors, ...http.connectors },
      roles: {
        ...plugin.roles,
        caller: http.roles.clerk,
        trusted: { read: ['*'], writeUnattended: ['*'] },
      },
      agents: { helper: {} },
    };
    const env = { TRYTON_URL: tryton.url, TRYTON_PASSWORD: tryton.password };
    stack = await Stack.start({ tenants: { acme } }, { env });
  });

  it("joins parties and addresses as Tryton's database does, within the caller's rows", async () => {
    const { value, error } = await exec(
      'ana',
      `parties, addresses = bx.tryton.search_party.frame(), bx.tryton.search_address.frame()
joined = addresses[["party"]].merge(parties[["id", "name"]], left_on="party", right_on="id")
joined.groupby("name").size().to_dict()`,
    );
    const rows = tryton.sql(`
      SELECT p.name, count(*) AS n FROM party_party p JOIN party_address a ON a.party = p.id
      WHERE a.city IN ('Delft', 'Gouda') GROUP BY p.name`);
    expect(error).toBeUndefined();
    expect(rows).toHaveLength(80);
    expect(value).toEqual(Object.fromEntries(rows.map(({ name, n }) => [name, n])));
  });

  it('keeps to masks and row rules, in domains too', async () => {
    const inCity = (city: string) =>
      tryton.sql(`SELECT id FROM party_address WHERE city = '${city}'`)[0]!.id;
    const [own, other] = [inCity('Delft'), inCity('Ghent')];
    const refused = expect.stringMatching(/^upstream_error: The tryton system refused/);
    await expectOutcomes(stack, 'ana', 'tryton', {
      'get_party(id=1)["email"]': '***',
      'search_party.frame(domain=["OR", ["id", "=", 2], ["name", "=", "Party 3"]])["id"].tolist()':
        [2, 3],
      'search_party(domain=[["email", "like", "f%"]])': denied('masked field'),
      'search_party(domain=["OR", ["id", "=", 2], [["email", "like", "f%"]]])':
        denied('masked field'),
      'search_party(domain=[["rec_name", "like", "f%"]])': refused,
      'search_party(domain=[["contact_mechanisms.value", "like", "f%"]])': refused,
      'search_address(domain=[["party", "like", "first@%"]])': refused,
      [`get_address(id=${own})["city"]`]: 'Delft',
      [`get_address(id=${other})`]: denied('outside your row scope'),
      [`update_address(id=${other}, city="Delft")`]: denied('outside your row scope'),
      [`update_address(id=${own}, city="Ghent")`]: denied('outside your row scope'),
      [`delete_address(id=${own})`]: denied(''),
    });
  });

  it("carries dates and exact decimals both ways, and reports Tryton's refusal", async () => {
    const { value, error } = await exec(
      'una',
      `from decimal import Decimal
made = bx.tryton.create_rate(currency=1, date="2026-03-31", rate=Decimal("1.100001"))
bx.tryton.update_rate(id=made["id"], rate=Decimal("1.100002"))
[row] = bx.tryton.search_rate(domain=[["date", ">=", "2026-03-31"], ["rate", ">", 1.1]])
try: bx.tryton.update_rate(id=made["id"], rate=-1)
except bx.Error as e: refusal = str(e)
bx.tryton.delete_rate(id=made["id"])
[row["date"], repr(row["rate"]), refusal]`,
    );
    expect(error).toBeUndefined();
    expect(value).toEqual([
      '2026-03-31',
      "Decimal('1.100002')",
      expect.stringContaining('UserError'),
    ]);
    expect(tryton.sql('SELECT id FROM currency_currency_rate')).toEqual([]);
  });

  it('is paged through http', async () => {
    const { value } = await exec('cy', '[party["name"] for party in bx.rpc.list_parties()]');
    const rows = tryton.sql('SELECT name FROM party_party ORDER BY id');
    expect(rows).toHaveLength(PARTIES);
    expect(value).toEqual(rows.map(({ name }) => name));
  });

  const WAYS = [
    { who: 'ana', list: 'tryton.search_party', write: 'tryton.update_party', id: 10 },
    { who: 'cy', list: 'rpc.list_parties', write: 'rpc.rename_party', id: 20 },
  ];

  it.each(WAYS)(
    '$write is made once approved, though the session has ended',
    async ({ who, write, id }) => {
      const admin = stack.as('bo');
      const waiting = await exec(who, `bx.${write}(id=${id}, name="O'Neil \\"& Co\\"")`);
      const { changes } = await admin.getApproval(waiting.approvalId!);
      expect(changes).toMatchObject([
        { before: { name: `Party ${id}` }, after: { name: `O'Neil "& Co"` } },
      ]);
      expect(nameOf(id)).toBe(`Party ${id}`);

      expect(tryton.sql('DELETE FROM ir_session RETURNING id')).not.toEqual([]);
      await admin.decide(waiting.approvalId!, { approve: true });
      expect((await moveOn(admin, waiting)).status).toBe('succeeded');
      expect(nameOf(id)).toBe(`O'Neil "& Co"`);
    },
  );

  it.each(WAYS)(
    '$write is refused over a change made in Tryton',
    async ({ who, list, write, id }) => {
      const admin = stack.as('bo');
      const waiting = await exec(who, `bx.${write}(id=${id + 1}, name="Ours")`);
      const session = await stack.session(who, 'helper');
      await session.exec(`bx.${list}(domain=[["id", "=", ${id + 2}]])`);
      await tryton.call('party.party.write', [id + 1, id + 2], { name: 'Theirs' });

      await admin.decide(waiting.approvalId!, { approve: true });
      expect((await moveOn(admin, waiting)).error?.code).toBe('stale');
      expect((await session.exec(`bx.${write}(id=${id + 2}, name="Ours")`)).error?.code).toBe(
        'stale',
      );
      expect([nameOf(id + 1), nameOf(id + 2)]).toEqual(['Theirs', 'Theirs']);
    },
  );
});
