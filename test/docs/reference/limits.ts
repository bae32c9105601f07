import { FILES, read } from '../repository.js';
import { table } from './table.js';

/** What is limited, the end of a source file's path, and the constant there that limits it. */
const LIMITS: Record<string, [what: string, file: string, constant: string][]> = {
  Requests: [
    ['A JSON body', 'request-body.ts', 'MAX_JSON_BYTES'],
    ["Characters of a cell's code", 'cell.schema.ts', 'MAX_CODE_CHARS'],
    ['Characters of a goal', 'run.schema.ts', 'MAX_GOAL_CHARS'],
    ['Characters of an `answerSchema`', 'answer-schema.ts', 'MAX_SCHEMA_CHARS'],
    ['An upload', 'file.schema.ts', 'MAX_FILE_BYTES'],
    ["A session's uploads", 'file.schema.ts', 'MAX_SESSION_FILE_BYTES'],
    ['Uploads in a session', 'file.schema.ts', 'MAX_SESSION_FILES'],
    ["A tenant's scripts", 'script-library.ts', 'MAX_SCRIPTS'],
    ["A tenant's schedules", 'schedule.service.ts', 'MAX_SCHEDULES'],
    ["Ticks kept in a schedule's history", 'schedule-ticks.ts', 'MAX_KEPT_TICKS'],
    ['Keys in `metadata`', 'metadata.schema.ts', 'MAX_METADATA_KEYS'],
    ['Characters of such a key', 'metadata.schema.ts', 'MAX_METADATA_KEY_CHARS'],
    ['Characters of its value', 'metadata.schema.ts', 'MAX_METADATA_VALUE_CHARS'],
    ['A receipt, as compact JSON', 'receipt.schema.ts', 'MAX_RECEIPT_BYTES'],
    ['A payload in a list of audit records', 'audit-search.ts', 'MAX_LISTED_PAYLOAD_BYTES'],
    ['Characters of a business id', 'business-ids.ts', 'MAX_ID_CHARS'],
  ],
  Cells: [
    ["A call's arguments as JSON, with files in base64", '_transport.py', 'MAX_REQUEST_BYTES'],
    ['Megabytes in a batch of writes', 'batch-parts.ts', 'MAX_HELD_MB'],
    ['Processes and threads', 'kill-reasons.ts', 'MAX_TASKS'],
    ['Open files', 'confinement.py', 'MAX_OPEN_FILES'],
    ['Printed output, before the cell is stopped', 'kill-reasons.ts', 'MAX_OUTPUT_BYTES'],
    ["A cell's value as JSON", 'bx_kernel/values.py', 'MAX_JSON_BYTES'],
    ["Items in a Python cell's value", 'bx_kernel/values.py', 'MAX_ITEMS'],
    ['Digits of an integer in that value', 'bx_kernel/values.py', 'MAX_DIGITS'],
    ['Artifacts of a cell', '_artifacts.py', 'MAX_ARTIFACTS'],
    ["A cell's artifacts together", '_artifacts.py', 'MAX_TOTAL_BYTES'],
    ['An archive of CSV files among them, unpacked', '_inert_csv.py', 'MAX_UNPACKED_BYTES'],
    ['Entries of a DataFrame that becomes an artifact by itself', 'display.py', 'MAX_CELLS'],
    ['Names in `bx.shared`', 'shared-values.ts', 'MAX_NAMES'],
    ['`bx.shared` as JSON', 'shared-values.ts', 'MAX_BYTES'],
    ['Arguments or a result between the languages, as JSON', '_crossing_values.py', 'MAX_BYTES'],
    ['Calls between the languages, one inside another', 'referee.ts', 'MAX_NESTING'],
    ['Facts of one kind', 'cell-facts.ts', 'MAX_OF_A_KIND'],
    ['Interruptions before `worker_lost`', 'cell-executor.ts', 'MAX_INTERRUPTIONS'],
  ],
  Connectors: [
    ['An OpenAPI document', 'description-files.ts', 'MAX_BYTES'],
    ['Rows in one fetch from a SQL cursor', 'stream-rows.ts', 'MAX_BATCH_ROWS'],
    ['Characters of SQL that code writes', 'compile-query.ts', 'MAX_SQL_CHARS'],
    ['Open requests to a webhook, from each orchestrator', 'receiver.ts', 'MAX_IN_FLIGHT'],
  ],
  'The MCP endpoint': [
    ['`waitSeconds`', 'cell-tools.ts', 'MAX_WAIT_SECONDS'],
    ['Charts that also come as images', 'artifacts.ts', 'MAX_SHOWN_IMAGES'],
    ['Each such chart', 'artifacts.ts', 'MAX_SHOWN_IMAGE_BYTES'],
    ['A resource', 'artifacts.ts', 'MAX_READ_BYTES'],
  ],
};

/** Read from the text, since some constants are Python's and most are private. */
function valueOf(file: string, constant: string) {
  const declaration = new RegExp(`\\b${constant} = ([\\d_ *]+);?$`, 'm');
  const found = FILES.filter((path) => path.endsWith(`/${file}`)).flatMap(
    (path) => declaration.exec(read(path))?.[1] ?? [],
  );
  if (found.length !== 1) throw new Error(`${found.length} files named ${file} set ${constant}.`);
  return found[0]!.split('*').reduce((all, part) => all * Number(part.replaceAll('_', '')), 1);
}

const UNITS = { MiB: 2 ** 20, MB: 1e6, KiB: 1024, kB: 1000, bytes: 1 };

function inBytes(value: number) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => value % size === 0)!;
  return `${value / size} ${unit}`;
}

export function limits() {
  const sections = Object.entries(LIMITS).map(([heading, entries]) => {
    const rows = entries.map(([what, file, constant]) => {
      const value = valueOf(file, constant);
      return [what, constant.endsWith('_BYTES') ? inBytes(value) : value.toLocaleString('en')];
    });
    return `## ${heading}\n\n${table(['What', 'At most'], rows)}`;
  });
  return sections.join('\n\n');
}
