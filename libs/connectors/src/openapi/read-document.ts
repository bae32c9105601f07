import { pathToFileURL } from 'node:url';
import { upgrade } from '@scalar/openapi-parser';
import { CORE_SCHEMA, load as loadYaml, mergeTag, YAMLException } from 'js-yaml';
import { type Access, DescriptionFiles } from './description-files.js';
import { OpenApiDocument, type Root } from './document.js';
import { prepareSwagger } from './swagger.js';

const MAX_NODES = 5_000_000;
const MAX_DEPTH = 200;
const MAX_FILES = 1000;
/** Without YAML's timestamps, so a date stays the text that was written. */
const YAML_OPTIONS = {
  schema: CORE_SCHEMA.withTags(mergeTag),
  json: true,
  maxTotalMergeKeys: MAX_NODES,
};

type Tree = Record<string, unknown>;

/** Reads OpenAPI 2.0, 3.0 or 3.1, with the files that it refers to, as one 3.1 document. */
export async function readDocument(
  location: string,
  access: Access = {},
): Promise<OpenApiDocument> {
  const main = /^https?:/.test(location) ? new URL(location) : pathToFileURL(location);
  const files = new DescriptionFiles(access);
  const root = await new Bundle(main, files).read().finally(() => files.close());
  const version = Number.parseFloat(String(root.openapi ?? root.swagger)).toFixed(1);
  if (version === 'NaN' || typeof root.paths !== 'object' || !root.paths) {
    throw new Error('it is not an OpenAPI document: it needs `openapi` and `paths`');
  }
  if (!/^(2\.0|3\.\d)$/.test(version)) throw new Error(`OpenAPI ${version} is not supported`);

  const prepared = version === '2.0' ? prepareSwagger(root) : { ...root, openapi: `${version}.0` };
  return new OpenApiDocument(upgrade(prepared).specification as Root);
}

/** Gathers a description that is spread over files, and points their references into the whole. */
class Bundle {
  private readonly pointers: Map<string, string>;
  private nodes = 0;

  constructor(
    private readonly main: URL,
    private readonly source: DescriptionFiles,
  ) {
    this.pointers = new Map([[main.href, '#']]);
  }

  async read(): Promise<Tree> {
    const root = {
      ...(this.copy(parse(await this.source.read(this.main)), this.main, 0) as Tree),
    };
    const files: Tree = {};
    // The map grows as its files are read.
    for (const [href, pointer] of this.pointers) {
      if (pointer === '#') continue;
      const url = new URL(href);
      // Only the operations that need a missing file are lost, each with this reason.
      const tree = await this.source
        .read(url)
        .then(parse)
        .catch(() => undefined);
      files[fileKey(url, this.main)] = this.copy(tree, url, 0);
    }
    return { ...root, files };
  }

  /** A copy, since YAML's aliases share nodes and can expand without end. */
  private copy(node: unknown, file: URL, depth: number): unknown {
    if (typeof node !== 'object' || node === null) return node;
    if (++this.nodes > MAX_NODES || depth > MAX_DEPTH) {
      throw new Error('it is too large or too deep; does a YAML alias contain itself?');
    }
    if (Array.isArray(node)) return node.map((item) => this.copy(item, file, depth + 1));
    return Object.fromEntries(
      Object.entries(node).map(([key, value]) => [
        key,
        key === '$ref' && typeof value === 'string'
          ? this.repoint(value, file)
          : this.copy(value, file, depth + 1),
      ]),
    );
  }

  /** A description cannot make the proxy fetch from another host, or a download read a file. */
  private repoint(reference: string, file: URL): string {
    const [path = '', fragment = ''] = reference.split('#');
    const target = path ? URL.parse(path, file.href) : file;
    if (target?.protocol !== this.main.protocol || target.host !== this.main.host) return reference;

    if (!this.pointers.has(target.href)) {
      if (this.pointers.size > MAX_FILES) throw new Error(`it refers to over ${MAX_FILES} files`);
      const key = fileKey(target, this.main).replaceAll('~', '~0').replaceAll('/', '~1');
      this.pointers.set(target.href, `#/files/${encodeURIComponent(key)}`);
    }
    return `${this.pointers.get(target.href)}${fragment}`;
  }
}

function fileKey({ href }: URL, main: URL): string {
  return href.replace(new URL('.', main).href, '');
}

function parse(text: string): unknown {
  try {
    if (/^\s*\{\s*"/.test(text)) return JSON.parse(text);
  } catch {
    // YAML also takes JSON with comments or trailing commas, and names the line of a real fault.
  }
  try {
    return loadYaml(text, YAML_OPTIONS);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? `line ${error.mark.line + 1}: ` : '';
    // eslint-disable-next-line preserve-caught-error -- its message quotes pages of the file.
    throw new Error(`it is neither JSON nor YAML: ${place}${error.reason}`);
  }
}
