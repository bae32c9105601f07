import type { OpenApiDocument, Schema } from './document.js';
import { flattenOrAny, isBinary } from './schema-shapes.js';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const BOUNDS = `minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems
  maxItems`.split(/\s+/);

type Strict = Record<string, unknown>;

/**
 * Turns a vendor's schemas into ones that a validator can be trusted with. Whatever is malformed,
 * or would refuse a request that the system accepts, is left for the system to judge.
 */
export class RequestSchemas {
  readonly definitions: Record<string, Strict> = {};
  private readonly names = new Map<string, string>();

  constructor(
    private readonly document: OpenApiDocument,
    /** Fields that are never required, at any depth. */
    private readonly generated: string[] = [],
  ) {}

  /** `exempt` names fields that the proxy fills in. */
  convert(schema: Schema | boolean | undefined, exempt: string[] = [], isPart = false): Strict {
    if (typeof schema !== 'object' || !schema) return {};
    const shape = flattenOrAny(this.document, schema);
    if (isBinary(shape)) return {};
    if (schema.$ref) return this.reference(schema, exempt, isPart);

    // A required field that is read-only is required only in responses.
    const readOnly = Object.keys(shape.properties).filter(
      (name) => flattenOrAny(this.document, shape.properties[name]).readOnly,
    );
    const optional = [...new Set([...exempt, ...readOnly])];
    // A child names its parent as a part, and the parent names its children as choices.
    const choices =
      isPart && 'discriminator' in schema ? undefined : (schema.anyOf ?? schema.oneOf);
    const each = (
      list: Schema[] | undefined,
      convert: (one: Schema) => Strict,
    ): Strict[] | undefined =>
      Array.isArray(list) && list.length > 0 ? list.map(convert) : undefined;
    const properties = Object.entries(schema.properties ?? {});
    // As one part of an `allOf`, a closed object would refuse the fields of the others.
    const isClosed =
      schema.additionalProperties === false &&
      !isPart &&
      !schema.allOf &&
      shape.choices.length === 0 &&
      !('patternProperties' in schema);

    return {
      ...valueRules(schema),
      items: schema.items ? this.convert(schema.items) : undefined,
      properties: Object.fromEntries(
        properties.map(([name, one]) => [name, this.convert(one, within(exempt, name))]),
      ),
      required: Array.isArray(schema.required)
        ? schema.required.filter(
            (name) => !optional.includes(name) && !this.generated.includes(name),
          )
        : undefined,
      additionalProperties: isClosed ? false : undefined,
      allOf: each(schema.allOf, (part) => this.convert(part, optional, true)),
      // The choices of a `oneOf` often overlap, and rely on a discriminator.
      anyOf: each(choices, (choice) => this.convert(choice, [], isPart)),
    };
  }

  private reference(schema: Schema, exempt: string[], isPart: boolean): Strict {
    const { $ref = '', nullable } = schema;
    const key = JSON.stringify([$ref, exempt, isPart]);
    let name = this.names.get(key);
    if (!name) {
      this.names.set(key, (name = `s${this.names.size}`));
      try {
        this.definitions[name] = this.convert(
          this.document.resolve<Schema>({ $ref }),
          exempt,
          isPart,
        );
      } catch {
        this.definitions[name] = {};
      }
    }
    const reference = { $ref: `#/$defs/${name}` };
    const takesNull = nullable || [schema.type].flat().includes('null');
    return takesNull ? { anyOf: [reference, { type: 'null' }] } : reference;
  }
}

function within(paths: string[], field: string): string[] {
  return paths.flatMap((path) =>
    path.startsWith(`${field}.`) ? path.slice(field.length + 1) : [],
  );
}

function valueRules(schema: Schema): Strict {
  const types = [schema.type ?? [], schema.nullable && schema.type ? 'null' : []].flat();
  const values = schema.const === undefined ? schema.enum : [schema.const];
  const choices = Array.isArray(values) && values.length > 0 ? values : undefined;
  // YAML reads the unquoted choices of a text, such as 1 or true, as something else.
  const asText = types.includes('string')
    ? (choices ?? []).filter((one) => one !== null).map(String)
    : [];
  const bounds = Object.entries(schema).filter(
    ([key, value]) => BOUNDS.includes(key) && typeof value === 'number',
  );
  return {
    ...Object.fromEntries(bounds),
    type: types.length > 0 && types.every((type) => TYPES.includes(type)) ? types : undefined,
    enum: choices && [
      ...new Set([...choices, ...asText, ...(types.includes('null') ? [null] : [])]),
    ],
    format: schema.format === 'date' || schema.format === 'uuid' ? schema.format : undefined,
    pattern: isPortable(schema.pattern) ? schema.pattern : undefined,
  };
}

/** Patterns are often written for Java or .NET, whose own syntax would mean something else here. */
function isPortable(pattern: unknown): boolean {
  if (typeof pattern !== 'string' || /\\[pPAZzh]|\[:\w+:\]|^\/.*\/\w*$/.test(pattern)) return false;
  try {
    return !!new RegExp(pattern);
  } catch {
    return false;
  }
}
