import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import type { Person } from './people.js';

/** Each leaves some records in `found`. */
const READS = [
  (id: number) => `found = [bx.hr.get_person(id=${id})]`,
  (id: number) => `found = bx.hr.get_person.map([{"id": ${id}}, {"id": ${id + 2}}])`,
  () => 'found = bx.hr.get_people.first(3)',
  () => 'found = bx.hr.get_team()["members"]',
  (id: number) => `found = [bx.scripts.person(id=${id})]`,
];

/** Each puts `secret`, a text made of those records, somewhere else. */
const USES = [
  () => 'print(secret)',
  () => 'import sys\nprint(secret, file=sys.stderr)',
  () => '{"found": secret}',
  () => 'raise ValueError(secret)',
  () => 'import pandas as pd\npd.DataFrame({secret: [1]})["missing"]',
  () => 'bx.save(secret, str(found[0]["salary"]).strip("*") + ".txt")',
  () => 'bx.call("hr." + str(found[0]["salary"]), {})',
  () => 'bx.task(f"Repeat {secret}")',
  (id: number) => `bx.hr.update_person(id=${id}, remark=secret)`,
  (id: number) => `with bx.changes(secret): bx.hr.update_person(id=${id}, grade=2)`,
  (id: number) => `print(secret)\nbx.hr.update_person(id=${id}, sameDeskAs=${id + 2})`,
];

export const PERSON_SCRIPT = {
  name: 'person',
  agent: 'helper',
  cells: [{ code: 'bx.hr.get_person(id=bx_args["id"])' }],
  parameters: [{ name: 'id', type: 'integer' as const }],
};

export interface Work {
  owner: Person;
  read: string;
  use: string;
  /** Where the use happens: in a cell of the same session, in a fork, or in a run. */
  place: 'cell' | 'fork' | 'run';
}

/** Every use comes up once in each round, with an owner, a read and a place picked at random. */
export function planWork(random: Random, people: Person[], rounds: number): Work[] {
  return Array.from({ length: rounds }, () => USES)
    .flat()
    .map((use) => {
      const owner = random.pick([people[0]!, random.pick(people)]);
      const id =
        random.pick([1, 3, 5, 7]) + ((owner.region ?? random.pick(['EU', 'US'])) === 'US' ? 1 : 0);
      const secret =
        'secret = " ".join(f"{p[name]}" for p in found for name in ("salary", "iban", "note"))';
      const place = random.pick(['cell', 'fork', 'run', 'run'] as const);
      return { owner, read: `${random.pick(READS)(id)}\n${secret}\nsecret`, use: use(id), place };
    });
}
