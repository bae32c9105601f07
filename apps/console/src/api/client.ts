import { BxClient } from '@bx/client';

/** It holds no key: the browser sends the cookie, which scripts cannot read. */
export const client = new BxClient(location.origin);
