import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { type AuditExportQuery, type AuditFilter, BxError, rootMessageOf } from '@bx/contract';
import { printJson } from '../terminal.js';
import { type FilterOptions, filterOf } from './audit.js';
import { connect, type Output } from './connection.js';

export type ExportOptions = FilterOptions &
  Output & { format?: AuditExportQuery['format']; output?: string };

export async function exportAudit({
  format,
  output,
  json,
  ...options
}: ExportOptions): Promise<void> {
  const { run, ...others } = options;
  if (!run || format)
    return exportRecords(
      filterOf(options),
      format ?? (output?.endsWith('.csv') ? 'csv' : 'jsonl'),
      output,
    );

  if (output || Object.keys(others).length > 0) {
    const message =
      "--run alone prints a run's receipt. For its records, add --format csv or jsonl.";
    throw new BxError('invalid_request', message);
  }
  printJson(await connect().receipt(run));
}

/** A file gets its name only once it is whole. */
async function exportRecords(
  filter: AuditFilter,
  format: AuditExportQuery['format'],
  output?: string,
): Promise<void> {
  const { body } = await connect().exportAudit({ ...filter, format });
  const draft = `${output}.${process.pid}.part`;
  try {
    if (!output) return await pipeline(body ?? [], process.stdout, { end: false });
    await pipeline(body ?? [], createWriteStream(draft, { mode: 0o600 }));
    await rename(draft, output);
  } catch (cause) {
    if (output) await rm(draft, { force: true });
    throw new BxError('export_failed', `The export is not complete: ${rootMessageOf(cause)}`, {
      cause,
    });
  }
}
