import {
  type Content,
  jsonTypeOf,
  type OpenApiDocument,
  type OperationObject,
  type Parameter,
} from './document.js';
import type { Body } from './route.js';
import { flatten, flattenOrAny, hasType, isBinary } from './schema-shapes.js';

/** How an operation's body is encoded, and the fields that code may pass as keywords. */
export function importBody(
  document: OpenApiDocument,
  spec: OperationObject,
  keys: string[],
): { body?: Body; fields: Parameter[] } {
  const requestBody = spec.requestBody && document.resolve(spec.requestBody);
  if (!requestBody?.content || Object.keys(requestBody.content).length === 0) return { fields: [] };

  const { kind, mediaTypes } = chooseEncoding(document, requestBody);
  const { schema = {}, encoding } = requestBody.content[mediaTypes[0] ?? ''] ?? {};
  const required = requestBody.required ?? false;
  if (kind === 'raw') {
    const body: Body = {
      kind,
      mediaTypes,
      schema: {},
      required,
      requiredFields: [],
      readOnlyFields: [],
      takes: 'whole',
    };
    return { body, fields: [] };
  }

  const shape = flatten(document, schema);
  const readOnlyFields = Object.keys(shape.properties).filter(
    (name) => flattenOrAny(document, shape.properties[name]).readOnly,
  );
  // CAP's documents name their schemas so, wherever their keys are.
  const generated = /-create$/.test(schema.$ref ?? '') ? [...keys, 'ID'] : keys;
  const fields = Object.entries(shape.properties)
    .filter(([name]) => !readOnlyFields.includes(name))
    .map(([name, field]) => ({
      name,
      in: 'body',
      required: shape.required.includes(name) && !generated.includes(name),
      schema: field,
    }));
  const isObject = !hasType(shape, 'array') && (!shape.type || hasType(shape, 'object'));
  const takes = !isObject ? 'whole' : fields.length > 0 ? 'fields' : 'any';
  const requiredFields = fields.filter((field) => field.required).map(({ name }) => name);
  const body: Body = {
    kind,
    mediaTypes,
    schema,
    encoding,
    required,
    requiredFields,
    generated,
    readOnlyFields,
    takes,
  };
  return { body, fields };
}

function chooseEncoding(
  document: OpenApiDocument,
  body: Content,
): Pick<Body, 'kind' | 'mediaTypes'> {
  const types = Object.keys(body.content ?? {});
  const json = jsonTypeOf(body);
  const form = types.find((type) => /^application\/x-www-form-urlencoded/i.test(type));
  const multipart = types.find((type) => /^multipart\/form-data/i.test(type));

  const hasFiles = (type: string): boolean =>
    Object.values(flatten(document, body.content?.[type]?.schema).properties)
      .map((field) => flattenOrAny(document, field))
      .some((field) => isBinary(field) || isBinary(flattenOrAny(document, field.items)));
  if (multipart && (hasFiles(multipart) || !(json ?? form))) {
    return { kind: 'multipart', mediaTypes: [multipart] };
  }
  // "Any type", with nothing said about its content, is an upload.
  const { type, properties } = flatten(document, body.content?.[json ?? '']?.schema);
  const isUpload = json === '*/*' && !type && Object.keys(properties).length === 0;
  if (json && !isUpload) return { kind: 'json', mediaTypes: [json] };
  return form ? { kind: 'form', mediaTypes: [form] } : { kind: 'raw', mediaTypes: types };
}
