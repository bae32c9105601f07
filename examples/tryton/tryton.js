// A bx plugin for Tryton. Each model in `options.models` gets search_, get_, create_, update_ and
// delete_ operations, with the fields that Tryton reports. bx.yaml beside this file uses it.

/** @import { OperationDefinition, Plugin } from 'bx/plugin' */

const PAGE_SIZE = 1000;
const OPERATORS = [
  '=',
  '!=',
  '<',
  '<=',
  '>',
  '>=',
  'in',
  'not in',
  'like',
  'not like',
  'ilike',
  'not ilike',
];
/** `rec_name` is made from other fields, so it would show and search what a mask hides. */
const LEFT_OUT = [
  'rec_name',
  'write_date',
  'write_uid',
  'last_modified_at',
  'password',
  'password_hash',
];

/** The kinds of field that are offered, each as JSON Schema. */
const SCHEMAS = {
  boolean: { type: 'boolean' },
  char: { type: 'string' },
  text: { type: 'string' },
  selection: { type: 'string' },
  integer: { type: 'integer' },
  many2one: { type: 'integer' },
  float: { type: 'number' },
  numeric: { type: ['number', 'string'], format: 'decimal' },
  date: { type: 'string', format: 'date' },
  datetime: { type: 'string', format: 'date-time' },
  timestamp: { type: 'string', format: 'date-time' },
};

/** @type {Plugin<{ url: string, user: string, password: string, models: Record<string, string> }>} */
export default async function tryton({ options }) {
  const missing = ['url', 'user', 'password', 'models'].find((name) => !options[name]);
  if (missing) throw new Error(`options.${missing} is required`);

  const rpc = connect(options);
  const operations = {};
  for (const [name, model] of Object.entries(options.models)) {
    const call = (method, params, signal) => rpc(`model.${model}.${method}`, params, signal);
    const fields = Object.values(await call('fields_get', [[], {}])).filter(
      (field) => field.type in SCHEMAS && !LEFT_OUT.includes(field.name),
    );
    const byName = new Map(fields.map((field) => [field.name, field]));
    Object.assign(operations, readsOf(name, byName, call), writesOf(name, byName, call));
  }
  return { operations };
}

/** @returns {Record<string, OperationDefinition>} */
function readsOf(name, fields, call) {
  const record = objectOf([...fields.values()]);
  const search = (domain, limit, context, signal) =>
    call('search_read', [domain, 0, limit, [['id', 'ASC']], [...fields.keys()], context], signal);
  const domain = {
    type: 'array',
    description: `As [["id", ">", 5], ["OR", [...], [...]]], with ${OPERATORS.join(', ')}`,
  };
  return {
    [`search_${name}`]: {
      effect: 'read',
      summary: `The active ${name} records that match a Tryton domain`,
      parameters: { type: 'object', properties: { domain } },
      returns: { type: 'array', items: record },
      // Each page starts after the last id, so a record that is deleted meanwhile shifts nothing.
      async *call({ domain = [] }, { signal, first = PAGE_SIZE }) {
        const wanted = toDomain(domain, fields);
        for (let after = -1, size = Math.min(first, PAGE_SIZE); ; size = PAGE_SIZE) {
          const rows = await search([wanted, ['id', '>', after]], size, {}, signal);
          if (rows.length === 0) return;
          yield rows;
          after = rows.at(-1).id;
        }
      },
    },
    [`get_${name}`]: {
      effect: 'read',
      summary: `One ${name}`,
      parameters: objectOf([], true),
      returns: record,
      async call({ id }, { signal }) {
        const [found] = await search([['id', '=', id]], 1, { active_test: false }, signal);
        if (!found) throw refusal(`There is no such ${name}`, { status: 404 });
        return found;
      },
    },
  };
}

/** @returns {Record<string, OperationDefinition>} */
function writesOf(name, fields, call) {
  const writable = [...fields.values()].filter(({ readonly }) => !readonly);
  const record = { read: `get_${name}`, by: ['id'], list: `search_${name}` };
  const encode = (values) =>
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, toTryton(value, fields.get(key))]),
    );
  return {
    [`create_${name}`]: {
      effect: 'write',
      summary: `Creates one ${name}`,
      parameters: objectOf(writable),
      call: async (values, { signal }) => ({
        id: (await call('create', [[encode(values)], {}], signal))[0],
      }),
    },
    [`update_${name}`]: {
      effect: 'write',
      summary: `Sets the given fields of one ${name}`,
      parameters: objectOf(writable, true),
      record: { ...record, change: 'update' },
      call: ({ id, ...values }, { signal }) => call('write', [[id], encode(values), {}], signal),
    },
    [`delete_${name}`]: {
      effect: 'write',
      summary: `Deletes one ${name}`,
      parameters: objectOf([], true),
      record: { ...record, change: 'delete' },
      call: ({ id }, { signal }) => call('delete', [[id], {}], signal),
    },
  };
}

function objectOf(fields, needsId = false) {
  const properties = fields.map(({ name, type, string, required, relation }) => {
    const schema = SCHEMAS[type];
    const description = relation ? `${string}: the id of a ${relation}` : string;
    const isFilled = required || name === 'id' || type === 'boolean';
    return [
      name,
      { ...schema, description, type: isFilled ? schema.type : [schema.type, 'null'].flat() },
    ];
  });
  if (needsId) properties.unshift(['id', SCHEMAS.integer]);
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required: needsId ? ['id'] : [],
  };
}

/**
 * bx judges a domain by the fields that it names. So a clause may name only the model's own: a
 * dotted path, or text compared with a link, would search another model, past its masks and rules.
 */
function toDomain(domain, fields) {
  if (domain === 'AND' || domain === 'OR') return domain;
  if (!Array.isArray(domain)) throw refusal('A domain is a list of [field, operator, value]');
  const [name, operator, value] = domain;
  if (typeof name !== 'string' || name === 'AND' || name === 'OR') {
    return domain.map((part) => toDomain(part, fields));
  }

  const field = fields.get(name);
  if (!field?.searchable) throw refusal(`A domain cannot search on ${name}`);
  if (domain.length !== 3 || !OPERATORS.includes(operator)) {
    throw refusal(`A clause is [field, operator, value], with one of ${OPERATORS.join(', ')}`);
  }
  if (field.relation && ![value].flat().every((id) => id === null || Number.isInteger(id))) {
    throw refusal(`Compare ${name} with ids`);
  }
  return [name, operator, toTryton(value, field)];
}

function toTryton(value, field) {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((item) => toTryton(item, field));
  if (field.type === 'numeric') {
    const decimal = String(value.rawJSON ?? value);
    if (Number.isNaN(Number(decimal || NaN))) throw refusal(`${field.name} must be a number`);
    return { __class__: 'Decimal', decimal };
  }
  if (!SCHEMAS[field.type].format) return value;

  // Tryton's times are in UTC, and a date is the day as written.
  const text = field.type === 'date' ? String(value).slice(0, 10) : String(value).replace(' ', 'T');
  const time = new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
  const day = text.slice(0, 10);
  if (Number.isNaN(time.getTime()) || new Date(day).toJSON()?.slice(0, 10) !== day) {
    throw refusal(`${field.name} must be a date such as 2026-03-31`);
  }
  const [year, month, dayOfMonth, hour, minute, second, ms] = time
    .toISOString()
    .match(/\d+/g)
    .map(Number);
  const __class__ = field.type === 'date' ? 'date' : 'datetime';
  return { __class__, year, month, day: dayOfMonth, hour, minute, second, microsecond: ms * 1000 };
}

/** For JSON.parse. A decimal stays text, and its schema makes it an exact number in code. */
function fromTryton(_key, value) {
  if (value?.__class__ === 'Decimal') return value.decimal;
  if (value?.__class__ !== 'date' && value?.__class__ !== 'datetime') return value;
  const { year, month, day, hour = 0, minute = 0, second = 0, microsecond = 0 } = value;
  const time = new Date(Date.UTC(year, month - 1, day, hour, minute, second, microsecond / 1000));
  return time.toISOString().slice(0, value.__class__ === 'date' ? 10 : undefined);
}

/** Tells bx that Tryton certainly did nothing. Any other error leaves a write in doubt. */
function refusal(message, facts = {}) {
  return Object.assign(new Error(message), { ...facts, mayHaveActed: false });
}

/** Returns a function that calls a method, signed in. */
function connect({ url, user, password }) {
  async function post(method, params, { authorization, signal }) {
    const response = await fetch(`${url.replace(/\/$/, '')}/rpc/`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
      body: JSON.stringify({ id: 1, method, params }),
      redirect: 'error',
      signal,
    });
    const [{ status }, text] = [response, await response.text()];
    if (status >= 500) throw new Error(`Tryton answered HTTP ${status}`);
    if (status >= 400)
      throw refusal(`Tryton answered HTTP ${status}`, { status: status === 404 ? 400 : status });

    const { result, error } = JSON.parse(text, fromTryton);
    if (!error) return result;
    // Tryton's own errors are a name and a list, and roll back. A crash comes with a traceback.
    const [name, details] = error;
    throw Array.isArray(details) ? refusal(`${name}: ${details[0]}`) : new Error(name);
  }

  let session;
  async function signIn() {
    try {
      const signal = AbortSignal.timeout(30_000);
      const [id, key] = await post('common.db.login', [user, { password }], { signal });
      return `Session ${Buffer.from(`${user}:${id}:${key}`).toString('base64')}`;
    } catch (error) {
      session = undefined;
      const isTransient = error.mayHaveActed !== false || error.status === 429;
      throw refusal(`Could not sign in: ${error.message}`, { isTransient });
    }
  }

  return async function rpc(method, params, signal, isRenewed = false) {
    const used = (session ??= signIn());
    const authorization = await used;
    try {
      return await post(method, params, { authorization, signal });
    } catch (error) {
      // Tryton checks the session before it runs anything, so even a write can be sent again.
      if (error.status !== 401 || isRenewed) throw error;
      if (session === used) session = undefined;
      return rpc(method, params, signal, true);
    }
  };
}
