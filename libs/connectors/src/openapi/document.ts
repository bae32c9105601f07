import { readTextFile } from '@bx/config';
import { upgrade } from '@scalar/openapi-parser';
import { parse as parseYaml } from 'yaml';

const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;
const FETCH_TIMEOUT_MS = 10_000;
const MAX_REFERENCE_HOPS = 32;

export interface Schema {
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  readOnly?: boolean;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

export interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  explode?: boolean;
  schema?: Schema;
}

export interface Content {
  required?: boolean;
  content?: Record<string, { schema?: Schema } | undefined>;
}

export interface OperationObject {
  operationId?: string;
  summary?: string;
  description?: string;
  parameters?: Parameter[];
  requestBody?: Content;
  responses?: Record<string, Content>;
}

export type PathItem = Record<string, OperationObject | undefined> & { parameters?: Parameter[] };

interface Root {
  servers?: { url: string }[];
  paths: Record<string, PathItem>;
  components?: object;
}

/** An API description, upgraded to OpenAPI 3.1. References are followed only when needed. */
export class OpenApiDocument {
  constructor(readonly root: Root) {}

  static async read(location: string): Promise<OpenApiDocument> {
    const text = /^https?:/.test(location)
      ? await download(location)
      : readTextFile(location, MAX_DOCUMENT_BYTES);
    const parsed = (/^\s*\{\s*"/.test(text) ? JSON.parse(text) : parseYaml(text)) as
      Record<string, unknown> | undefined;
    if (
      !(parsed?.openapi ?? parsed?.swagger) ||
      typeof parsed?.paths !== 'object' ||
      !parsed.paths
    ) {
      throw new Error('it is not an OpenAPI document: it needs `openapi` and `paths`');
    }
    return new OpenApiDocument(upgrade(parsed).specification as Root);
  }

  resolve<T extends object>(node: T): T {
    let current = node;
    for (let hops = 0; '$ref' in current; hops++) {
      const { $ref, ...siblings } = current;
      if (hops > MAX_REFERENCE_HOPS) throw new Error(`${String($ref)} refers to itself`);
      current = { ...this.lookUp(String($ref)), ...siblings } as T;
    }
    return current;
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

export function jsonSchemaOf(holder: Content | undefined): Schema | undefined {
  const [, media] =
    Object.entries(holder?.content ?? {}).find(([type]) => /json|\*\/\*/.test(type)) ?? [];
  return media && (media.schema ?? {});
}

async function download(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the server answered HTTP ${response.status}`);
  return response.text();
}
