/** The rows that equal every criterion given. */
export function matching<Row extends object>(rows: Row[], criteria: Partial<Row>): Row[] {
  const fields = (Object.keys(criteria) as (keyof Row)[]).filter(
    (field) => criteria[field] !== undefined,
  );
  return rows.filter((row) => fields.every((field) => row[field] === criteria[field]));
}
