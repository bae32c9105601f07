import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { type OperationFlows, plainName } from '@bx/policy';

type Untrusted = OperationFlows['untrusted'];

const MAX_RECORD_CHARS = 100;
/** A whole number of this length could be an account. */
const LONG_NUMBER = /^\d{6,}$/;

/** One value of a result. */
export interface SeenValue {
  text: string;
  /** A dotted path without array positions. */
  field: string;
  /** `outside`: an outsider may have written it. `neutral`: it neither vouches nor can mislead. */
  trust: 'trusted' | 'outside' | 'neutral';
  row: Json;
}

/** One field of a list's rows, so that its rule is looked up once. */
class Place {
  readonly field: string;
  readonly isUntrusted: boolean;
  private readonly below = new Map<string, Place>();

  constructor(
    private readonly rule: Untrusted | undefined,
    private readonly path: string[],
  ) {
    this.field = path.join('.');
    this.isUntrusted = rule?.has(path) ?? true;
  }

  at(key: string): Place {
    let place = this.below.get(key);
    if (!place) this.below.set(key, (place = new Place(this.rule, [...this.path, key])));
    return place;
  }
}

/** Without a rule, all of it is untrusted. */
export function valuesIn(result: Json, rule?: Untrusted): SeenValue[] {
  const values: SeenValue[] = [];
  const distrustsNumbers = rule?.extent === 'whole' || rule?.origin === 'config';

  const visit = (value: Json, place: Place, row: Json): void => {
    const { field, isUntrusted } = place;
    if (value === null || value === '' || typeof value === 'boolean') return;
    if (Array.isArray(value)) return value.forEach((item) => visit(item, place, row));
    if (!isJsonObject(value)) {
      const text = scalarText(value);
      const canMislead = typeof value === 'string' || (distrustsNumbers && LONG_NUMBER.test(text));
      const trust = !isUntrusted ? 'trusted' : canMislead ? 'outside' : 'neutral';
      values.push({ text, field, trust, row });
    } else if (isJsonObject(value.$file)) {
      const text = textOfFile(value.$file);
      values.push({ text, field, trust: isUntrusted ? 'outside' : 'neutral', row });
    } else {
      for (const key in value) {
        const inner = place.at(key);
        if (inner.isUntrusted && /[\s@]/.test(key))
          values.push({ text: key, field, trust: 'outside', row });
        visit(value[key] ?? null, inner, row);
      }
    }
  };
  const top = new Place(rule, []);
  for (const row of Array.isArray(result) ? result : [result]) visit(row, top, row);
  return values;
}

/** Names a row for a person: `id 7`. */
export function nameOfRecord(row: Json): string | undefined {
  const scalars = Object.entries(isJsonObject(row) ? row : {}).filter(
    ([, value]) => value !== null && !isJsonObject(value) && !Array.isArray(value),
  );
  const named = (pattern: RegExp): [string, Json] | undefined =>
    scalars.find(([name]) => pattern.test(plainName(name)));
  const [name, id = null] = named(/^id$/) ?? named(/(id|key|code|no|number)$/) ?? [];
  return name && `${name} ${scalarText(id)}`.slice(0, MAX_RECORD_CHARS).toWellFormed();
}

function textOfFile({ name = '', base64 = '' }: JsonObject): string {
  return `${scalarText(name)}\n${Buffer.from(scalarText(base64), 'base64').toString()}`;
}
