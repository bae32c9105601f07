import type { TenantConfig } from '@bx/config';
import { type AuditRecord, rootMessageOf } from '@bx/contract';
import { request } from 'undici';

export type Sink = NonNullable<ReturnType<TenantConfig['siem']['get']>>;
type Event = AuditRecord & { format: 1; tenant: string };

/** Both are one JSON object a line. Splunk's HTTP Event Collector wants an envelope around each. */
const FORMATS: Record<Sink['format'], { mediaType: string; wrap: (event: Event) => object }> = {
  ndjson: { mediaType: 'application/x-ndjson', wrap: (event) => event },
  splunk: {
    mediaType: 'application/json',
    wrap: (event) => ({ time: Date.parse(event.at) / 1000, sourcetype: 'bx:audit', event }),
  },
};

/** One attempt. Returns what went wrong, if anything. A redirect is a failure, never followed. */
export async function postBatch(
  { url, format, headers, timeoutMs }: Sink,
  tenant: string,
  records: AuditRecord[],
  shutdown: AbortSignal,
): Promise<string | undefined> {
  const { mediaType, wrap } = FORMATS[format];
  const lines = records.map((record) => JSON.stringify(wrap({ format: 1, tenant, ...record })));
  const deadline = AbortSignal.timeout(timeoutMs);
  const given = Object.entries(headers).map(
    ([name, value]) => [name.toLowerCase(), value] as const,
  );
  try {
    const response = await request(url, {
      method: 'POST',
      headers: { 'content-type': mediaType, ...Object.fromEntries(given) },
      body: `${lines.join('\n')}\n`,
      signal: AbortSignal.any([deadline, shutdown]),
    });
    await response.body.dump().catch(() => undefined);
    return response.statusCode < 300 ? undefined : `HTTP ${response.statusCode}`;
  } catch (error) {
    return deadline.aborted ? `no answer within ${timeoutMs} ms` : rootMessageOf(error);
  }
}
