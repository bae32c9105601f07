import { BxError } from '@bx/contract';
import { createJSONRPCErrorResponse, JSONRPCErrorCode, JSONRPCServer } from 'json-rpc-2.0';

const APPLICATION_ERROR = -32000;

const STANDARD_CODES: Record<string, number> = {
  unknown_operation: JSONRPCErrorCode.MethodNotFound,
  invalid_arguments: JSONRPCErrorCode.InvalidParams,
};

/** A server that shows its callers the messages of expected errors, and of no others. */
export function createRpcServer<Context>(
  onUnexpected: (error: unknown) => void,
): JSONRPCServer<Context> {
  const server = new JSONRPCServer<Context>({
    errorListener: (_message, error) => {
      if (!(error instanceof BxError) || error.code === 'internal') onUnexpected(error);
    },
  });
  server.mapErrorToJSONRPCErrorResponse = (id, error: unknown) => {
    if (!(error instanceof BxError)) {
      const message = 'The proxy failed unexpectedly. Its log has the cause.';
      return createJSONRPCErrorResponse(id, JSONRPCErrorCode.InternalError, message, {
        code: 'internal',
      });
    }
    const number = STANDARD_CODES[error.code] ?? APPLICATION_ERROR;
    return createJSONRPCErrorResponse(id, number, error.message, {
      ...error.details,
      code: error.code,
    });
  };
  return server;
}
