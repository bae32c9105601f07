import { createRequire } from 'node:module';
import sax from 'sax';

/** Part of a CSDL JSON document. Keys that start with neither `$` nor `@` are its children. */
export interface Element {
  [child: string]: unknown;
  $Kind?: string;
  $Name?: string;
  $Type?: string;
  $BaseType?: string;
  $UnderlyingType?: string;
  $Alias?: string;
  $Partner?: string;
  $Action?: string;
  $Function?: string;
  $Key?: unknown[];
  $Parameter?: Element[];
  $ReturnType?: Element;
  $ReferentialConstraint?: Record<string, string>;
  $Annotations?: Record<string, Element>;
}

const { xml2json } = createRequire(import.meta.url)('odata-csdl') as {
  xml2json: (xml: string) => Element;
};

const NAMED_PARTS = ['EntityType', 'ComplexType', 'FunctionImport', 'Property', 'Parameter'];

export function childrenOf(element: Element): [name: string, child: Element][] {
  return Object.entries(element).filter(([name]) => !/^\$|@/.test(name)) as [string, Element][];
}

/** Finds the parts of a $metadata document, and what is said about them. */
export class Csdl {
  readonly version: number;
  readonly container: Element;
  readonly containerName: string;
  /** By qualified name. An action or a function has a list of overloads. */
  readonly elements = new Map<string, Element>();
  private readonly namespaces = new Map<string, string>();
  private readonly annotations = new Map<string, Element>();
  private readonly attributes: Map<string, Record<string, string>>;

  constructor(xml: string) {
    const document = xml2json(xml);
    const schemas = childrenOf(document);
    for (const [namespace, schema] of schemas) {
      this.namespaces.set(schema.$Alias ?? namespace, namespace);
      for (const [name, child] of childrenOf(schema))
        this.elements.set(`${namespace}.${name}`, child);
    }
    for (const [target, said] of schemas.flatMap(([, one]) =>
      Object.entries(one.$Annotations ?? {}),
    )) {
      const name = this.qualify(target.replace(/\(.*\)/, ''));
      this.annotations.set(name, { ...this.annotations.get(name), ...said });
    }
    this.version = Number(document.$Version);
    this.containerName = String(document.$EntityContainer);
    this.container = this.elements.get(this.containerName) ?? {};
    this.attributes = foreignAttributes(xml);
  }

  /** With its schema's namespace in place of an alias. */
  qualify(name: string): string {
    return name.replace(/^[^/]+(?=\.)/, (prefix) => this.namespaces.get(prefix) ?? prefix);
  }

  /** Vocabularies go by many aliases, so a term is known by its last part. */
  annotation(target: string, element: Element, term: string): unknown {
    const said = Object.entries({ ...element, ...this.annotations.get(target) });
    return said.find(([key]) => key.startsWith('@') && key.endsWith(`.${term}`))?.[1];
  }

  /** Such as `sap:action-for` or `m:HttpMethod`, by its name without the prefix. */
  attribute(target: string, name: string): string | undefined {
    return this.attributes.get(target)?.[name];
  }

  labelOf(target: string, element: Element): string | undefined {
    const labels = ['Label', 'Description'].map((term) => this.annotation(target, element, term));
    return [this.attribute(target, 'label'), ...labels].find((one) => typeof one === 'string');
  }
}

/** Version 2 keeps much in attributes of other namespaces, of which odata-csdl converts only some. */
function foreignAttributes(xml: string): Map<string, Record<string, string>> {
  const found = new Map<string, Record<string, string>>();
  const parser = sax.parser(true);
  let [namespace, owner] = ['', ''];
  parser.onopentag = (tag) => {
    const { Name, Namespace = '', ...others } = tag.attributes;
    const kind = withoutPrefix(tag.name);
    if (kind === 'Schema') namespace = Namespace;
    if (!NAMED_PARTS.includes(kind)) return;
    const isMember = kind === 'Property' || kind === 'Parameter';
    if (!isMember) owner = `${namespace}.${Name}`;
    const foreign = Object.entries(others).filter(([name]) => name.includes(':'));
    found.set(
      isMember ? `${owner}/${Name}` : owner,
      Object.fromEntries(foreign.map(([name, value]) => [withoutPrefix(name), value])),
    );
  };
  parser.write(xml).close();
  return found;
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
