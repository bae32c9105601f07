import { messageOf } from '@bx/contract';
import { upgrade } from '@scalar/openapi-parser';
import {
  type OperationObject,
  OpenApiDocument,
  type Parameter,
  type PathItem,
  type Root,
} from './document.js';

const METHOD = /^(get|put|post|delete|patch|head|options)$/;

/**
 * Readies a Swagger 2.0 document for the upgrade, which loses a body parameter that is given by
 * reference or by its path, and takes a missing `schemes` to mean plain HTTP.
 */
export function prepareSwagger(root: Root & { schemes?: string[] }): Record<string, unknown> {
  const document = new OpenApiDocument(root);
  const inline = <T extends object>(node: T): T => {
    try {
      return structuredClone(document.resolve(node));
    } catch {
      return node; // Its operation is skipped later, with the reason.
    }
  };

  const prepared = (operation: OperationObject, shared: Parameter[] = []): OperationObject => {
    try {
      const parameters = withoutReplaced([...shared, ...(operation.parameters ?? [])].map(inline));
      return tried({ ...operation, parameters });
    } catch (error) {
      return { operationId: operation.operationId, fault: `it is malformed: ${messageOf(error)}` };
    }
  };
  const operationsOf = (item: PathItem): PathItem =>
    Object.fromEntries(
      Object.keys(item).flatMap((method) => {
        const operation = METHOD.test(method) && item[method];
        return operation ? [[method, prepared(operation, item.parameters)]] : [];
      }),
    );

  const paths = Object.entries(root.paths ?? {}).map(([path, item]) => [
    path,
    path.startsWith('/') && item ? operationsOf(inline(item)) : {},
  ]);
  const isPlain = root.schemes?.includes('http') && !root.schemes.includes('https');
  return {
    ...root,
    swagger: '2.0',
    schemes: [isPlain ? 'http' : 'https'],
    paths: Object.fromEntries(paths),
  };
}

/** One malformed operation would fail the upgrade of them all, so each is first tried alone. */
function tried(operation: OperationObject): OperationObject {
  upgrade({ swagger: '2.0', paths: { '/': { post: structuredClone(operation) } } });
  return operation;
}

/** An operation's own parameter replaces its path's parameter of the same name. */
export function withoutReplaced(parameters: Parameter[]): Parameter[] {
  return [...new Map(parameters.map((one) => [`${one.in} ${one.name}`, one])).values()];
}
