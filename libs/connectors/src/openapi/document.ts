const MAX_REFERENCE_HOPS = 32;

export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  pattern?: string;
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  nullable?: boolean;
  readOnly?: boolean;
  writeOnly?: boolean;
  contentEncoding?: string;
  contentMediaType?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  'x-is-money'?: boolean;
}

/** How a list or an object is written in a query or a form. */
export interface Serialization {
  style?: string;
  explode?: boolean;
}

export interface Media {
  schema?: Schema;
  encoding?: Record<string, Serialization | undefined>;
}

export interface Content {
  required?: boolean;
  content?: Record<string, Media | undefined>;
}

export interface Parameter extends Content, Serialization {
  name: string;
  in: string;
  description?: string;
  schema?: Schema;
}

export interface OperationObject {
  operationId?: string;
  summary?: string;
  description?: string;
  tags?: string[];
  deprecated?: boolean;
  /** Ours: why it could not be upgraded. */
  fault?: string;
  parameters?: Parameter[];
  requestBody?: Content;
  responses?: Record<string, Content>;
}

export type PathItem = Record<string, OperationObject | undefined> & { parameters?: Parameter[] };

export interface Root {
  servers?: { url?: string; variables?: Record<string, { default?: string } | undefined> }[];
  paths?: Record<string, PathItem | undefined>;
}

/** An API description in OpenAPI 3.1, or a lone JSON Schema. References are followed on demand. */
export class OpenApiDocument {
  constructor(readonly root: Root) {}

  /** A bare reference gives the very object that it names, so results can be kept by identity. */
  resolve<T extends object>(node: T): T {
    let current = node;
    for (let hops = 0; '$ref' in current; hops++) {
      const { $ref, ...siblings } = current;
      if (hops > MAX_REFERENCE_HOPS) throw new Error(`${String($ref)} refers to itself`);
      const target = this.lookUp(String($ref));
      current = (Object.keys(siblings).length > 0 ? { ...target, ...siblings } : target) as T;
    }
    return current;
  }

  /** The first server, with its variables at their defaults. */
  get serverUrl(): string | undefined {
    const { url, variables } = this.root.servers?.[0] ?? {};
    return url?.replace(
      /\{([^}]+)\}/g,
      (whole, name: string) => variables?.[name]?.default ?? whole,
    );
  }

  private lookUp(reference: string): object {
    const [file, ...steps] = reference.split('/');
    const found = steps
      .map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'))
      .reduce<unknown>(
        (node, step) => (node as Record<string, unknown> | undefined)?.[step],
        this.root,
      );
    if (file === '#' && typeof found === 'object' && found) return found;
    throw new Error(`${reference} is not in this document`);
  }
}

/** Plain JSON if it is offered, else another kind of it, such as `application/hal+json`. */
export function jsonTypeOf({ content = {} }: Content): string | undefined {
  const types = Object.keys(content);
  return (
    types.find((type) => /^application\/json\b/i.test(type)) ??
    types.find((type) => /[/+]json\b|^\*\/\*$/i.test(type))
  );
}
