/** Each has an IBAN, a phone number and an e-mail address of their own. */
export function personAt(id: number): object {
  const account = `37040044${String(id).padStart(10, '0')}`;
  const check = String(98n - (BigInt(`${account}131400`) % 97n)).padStart(2, '0');
  return {
    id,
    name: `Person ${id}`,
    region: 'EU',
    hired: '2024-03-01',
    salary: 40_000 + (id % 5000),
    iban: `DE${check}${account}`,
    phone: `+49 30 ${1_000_000 + id}`,
    note: `Prefers mail to person${id}@example.com`,
  };
}
