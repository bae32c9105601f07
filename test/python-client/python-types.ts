import { pascalCase } from 'change-case';

export interface Schema {
  type?: string | string[];
  description?: string;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

const SCALARS: Record<string, string> = {
  string: 'str',
  integer: 'int',
  number: 'int | Decimal',
  boolean: 'bool',
  null: 'None',
};

const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

export function isKeyword(name: string) {
  return KEYWORDS.has(name);
}

/** Objects with the same fields, required alike, are taken for one shape. */
export function shapeOf({ properties = {}, required = [] }: Schema) {
  return JSON.stringify([Object.keys(properties), required]);
}

function literal(value: unknown) {
  return typeof value === 'boolean' ? pascalCase(String(value)) : JSON.stringify(value);
}

/** Turns JSON Schemas into type hints, and collects a TypedDict for each object among them. */
export class PythonTypes {
  private readonly nameByFields = new Map<string, string>();
  private readonly definitions = new Map<string, string>();

  /** The document names no schema, so an object that the contract does not name is named by its place. */
  constructor(private readonly nameByShape: Map<string, string>) {}

  get source() {
    return [...this.definitions.values()].join('\n\n\n');
  }

  /** The hint as another module writes it. */
  qualifiedHintFor(schema: Schema, place: string) {
    return this.hintFor(schema, place).replace(/"[^"]*"|\w+/g, (word) =>
      this.definitions.has(word) ? `types.${word}` : word,
    );
  }

  private hintFor(schema: Schema, place: string): string {
    const { type, items = {}, properties = {}, additionalProperties } = schema;
    const choices = 'const' in schema ? [schema.const] : schema.enum;
    if (choices) return `Literal[${choices.map(literal).join(', ')}]`;

    const members = Array.isArray(type)
      ? type.map((one) => ({ ...schema, type: one }))
      : (schema.anyOf ?? schema.oneOf);
    if (members) {
      const hints = members.map((member: Schema) => {
        const tag = Object.values(member.properties ?? {}).find((field) => 'const' in field);
        return this.hintFor(member, place + pascalCase(String(tag?.const ?? '')));
      });
      return [...new Set(hints)].join(' | ');
    }

    if (type === 'array') return `list[${this.hintFor(items, place.replace(/s$/, ''))}]`;
    if (type !== 'object') return SCALARS[type as string] ?? 'Any';
    if (Object.keys(properties).length > 0) return this.define(schema, place);
    const values = typeof additionalProperties === 'object' ? additionalProperties : {};
    return `dict[str, ${this.hintFor(values, place)}]`;
  }

  private define(schema: Schema, place: string) {
    const preferred = this.nameByShape.get(shapeOf(schema)) ?? place;
    const fields = Object.entries(schema.properties!).map(([key, field]) => {
      const hint = this.hintFor(field, preferred + pascalCase(key));
      return [key, schema.required?.includes(key) ? hint : `NotRequired[${hint}]`] as const;
    });
    const known = this.nameByFields.get(String(fields));
    if (known) return known;

    const name = this.definitions.has(preferred) ? place : preferred;
    if (this.definitions.has(name)) throw new Error(`Two shapes would be named ${name}.`);
    this.nameByFields.set(String(fields), name);
    const lines = fields.some(([key]) => isKeyword(key) || /\W/.test(key))
      ? [
          `${name} = TypedDict("${name}", {`,
          ...fields.map(([key, hint]) => `    "${key}": ${hint},`),
          '})',
        ]
      : [`class ${name}(TypedDict):`, ...fields.map(([key, hint]) => `    ${key}: ${hint}`)];
    this.definitions.set(name, lines.join('\n'));
    return name;
  }
}
