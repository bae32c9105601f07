import { join } from 'node:path';
import { BxError } from '@bx/contract';

const MAX_SOCKET_PATH_BYTES = 107;

/** A longer path can be cut silently, and two sessions would then share one socket. */
export function assertSocketPathFits(path: string): void {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return;
  throw new BxError(
    'invalid_config',
    `The socket path ${path} is over ${MAX_SOCKET_PATH_BYTES} bytes. Set BX_SOCKET_DIR to a shorter folder.`,
  );
}

/** Where the worker speaks to its proxy. No sandbox can see this path. */
export function controlSocketPath(socketDir: string): string {
  return join(socketDir, 'proxy.sock');
}
