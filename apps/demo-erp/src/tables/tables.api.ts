import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { snakeCase } from 'change-case';
import type { Api } from '../http/operation.js';
import { CsvRefusal } from './csv-refusal.js';
import { readTable, type Table } from './table.js';
import { tableOperation } from './table.operation.js';

// macOS and Excel leave files starting with "." and "~$" beside the real ones.
const CSV_FILE = /^(?!\.|~\$).+\.csv$/i;

export function tablesApi(tables: Map<string, Table>): Api {
  const operations = [...tables].map(([name, table]) => tableOperation(name, table));
  return { title: 'Demo ERP', description: 'Read-only tables from CSV files.', operations };
}

export async function loadTables(folder: string): Promise<Map<string, Table>> {
  const tables = new Map<string, Table>();
  for (const [name, path] of await findTables(folder)) tables.set(name, await loadTable(path));
  return tables;
}

/** Maps each table's name to the path of its file. */
async function findTables(folder: string): Promise<Map<string, string>> {
  const entries = await readdir(folder).catch((cause: Error) => {
    throw new Error(`Cannot read the data folder ${folder}: ${cause.message}`, { cause });
  });

  const tables = new Map<string, string>();
  for (const file of entries.filter((entry) => CSV_FILE.test(entry)).sort()) {
    const path = join(folder, file);
    const name = snakeCase(file.slice(0, -'.csv'.length).normalize('NFKC'));

    if (name === '') throw new Error(`${path}: the name needs a letter or a digit. Rename it.`);
    if (tables.has(name)) {
      throw new Error(`${tables.get(name)} and ${path} would both be list_${name}. Rename one.`);
    }
    tables.set(name, path);
  }

  if (tables.size === 0) throw new Error(`The data folder ${folder} holds no .csv files.`);
  return tables;
}

async function loadTable(path: string): Promise<Table> {
  try {
    return readTable(await readFile(path));
  } catch (cause) {
    const place = cause instanceof CsvRefusal ? `${path}, line ${cause.line}` : path;
    throw new Error(`${place}: ${(cause as Error).message}`, { cause });
  }
}
