import type { ExchangeConfig } from '@bx/config';
import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { HttpRequest } from '../http/upstream.js';
import { formPairs, type Pair } from '../openapi/form-pairs.js';
import { withQuery } from '../paging/page-url.js';
import { type Fill, Templates } from './template.js';

/** `/by-salary/{x}` and `/salary/above/{x}` test a field, where `/salaries/{x}` names a record. */
const TESTING_PATH =
  /(?<=[/(,])(by[-_/]?\w+|\w+[-_/](?:above|below|over|under)|(?:min|max)[-_]?\w+|\w+(?==))[/=]'?\{([^}]*)\}/g;

/** How one declared request is made from its values. */
export class DeclaredRequest {
  readonly method: string;
  /** Without its query, and with `{name}` for each argument, as in OpenAPI. */
  readonly path: string;
  readonly inPath: string[];
  readonly templates: Templates;
  private readonly query: Fill[];
  private readonly content?: Fill;

  /**
   * `names` go in the query, or make up the body, if the config has no place for them. `paged` also
   * replace the value under a key of their name.
   */
  constructor(
    private readonly baseUrl: string,
    private readonly config: ExchangeConfig & Pick<HttpRequest, 'effect'>,
    names: string[] = [],
    paged: string[] = [],
  ) {
    const { body, form, query = {} } = config;
    const given = (form ?? body) as Json | undefined;
    if (form && body !== undefined) throw new Error('it takes body or form, not both');
    this.method = config.method ?? (config.effect === 'read' && !given ? 'GET' : 'POST');
    if (this.method === 'GET' && given) throw new Error('a GET has no body. Use query');

    const [path = '', ...search] = config.path.split('?');
    this.path = path.replace(/(?<=[/('=]):([\p{L}_][\p{L}\p{N}_]*)/gu, '{$1}');
    this.inPath = [...this.path.matchAll(/\{([^}]*)\}/g)].map(([, name = '']) => name);
    if (this.inPath.some((name) => !/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name))) {
      throw new Error('path: an argument is written :name');
    }

    const templates = (this.templates = new Templates(paged));
    for (const name of this.inPath) templates.slot(name);
    this.query = [
      ...[...new URLSearchParams(search.join('?'))].map(([name, value]) =>
        templates.compile({ [name]: value }, 'path'),
      ),
      templates.compile(query, 'query'),
    ];
    const content =
      given === undefined ? undefined : templates.compile(given, form ? 'form' : 'body');

    const unplaced = [...new Set([...names, ...paged])].filter((n) => !templates.placed.has(n));
    if (content && unplaced[0]) {
      throw new Error(
        `${unplaced[0]} has no place in the request. Write :${unplaced[0]} where it goes`,
      );
    }
    const rest = templates.members(unplaced.map((name) => [name, templates.slot(name, name)]));
    const isInQuery = ['GET', 'DELETE'].includes(this.method);
    if (isInQuery) this.query.push(rest);
    this.content = content ?? (isInQuery ? undefined : rest);
  }

  /** The request as data, in which each value stands beside the field that it is for. */
  placed(values: JsonObject): JsonObject {
    const inPath = [...this.path.matchAll(TESTING_PATH)].map(([, key = '', name = '']) => ({
      [key.replace(/\W/g, '_')]: values[name] ?? null,
    }));
    const parts = [...this.query, this.content].map((fill) => fill?.(values) ?? {});
    const members = [...inPath, ...parts].flatMap((part) =>
      Object.entries(isJsonObject(part) ? part : { body: part }),
    );
    return Object.fromEntries(
      [...Map.groupBy(members, ([key]) => key)].map(([key, same]) => [
        key,
        same.length > 1 ? same.map(([, value]) => value) : same[0]![1],
      ]),
    );
  }

  /** `path` has its arguments filled in. */
  build(values: JsonObject, path = this.path): HttpRequest {
    const base = new URL(this.baseUrl);
    base.pathname = base.pathname.replace(/\/$/, '') + path;
    const query = this.query.flatMap((fill) => pairsOf(fill(values)));
    const url = withQuery(base, [...base.searchParams, ...query]);
    const request = { method: this.method, url, headers: {}, effect: this.config.effect };

    const content = this.content?.(values);
    if (content === undefined) return request;
    const [type, body] = this.config.form
      ? ['application/x-www-form-urlencoded', String(new URLSearchParams(pairsOf(content)))]
      : ['application/json', JSON.stringify(content)];
    return { ...request, headers: { 'content-type': type }, body };
  }
}

/** An object's keys go in brackets, so that they cannot pass for other parameters. */
function pairsOf(fields: Json | undefined): Pair[] {
  return Object.entries(isJsonObject(fields) ? fields : {}).flatMap(([name, value]) =>
    formPairs(name, value, { style: 'deepObject' }),
  );
}
