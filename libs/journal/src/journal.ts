import type {
  CellFact,
  Change,
  Doubt,
  Json,
  JsonObject,
  LeftAlone,
  WrittenOnce,
} from '@bx/contract';
import { Batches, type Database, type Keyring } from '@bx/runtime';
import type { Blobs } from './blobs/blobs.js';
import { packRows, unpackRows } from './packed-rows.js';
import { namePlaceholders, type Placeholder } from './placeholders.js';
import * as calls from './tables/calls.js';
import { Vault } from './vault.js';

/**
 * What the code was given, after masking. A long list's earlier rows are in its chunks, and `path`
 * is where a list's rows were in the reply. `predictedIds` names rows that a dry run's writes had changed.
 */
export type CallOutcome =
  | { result: Json; chunks?: number; facts?: CellFact[]; path?: string[]; predictedIds?: string[] }
  | { error: { code: string; message: string; details?: Record<string, unknown> } };

/** A record as a keyed hash of each field, which shows what has changed since and holds no value. */
export interface RecordPrint {
  format: 1;
  fields: Record<string, string>;
  /** It is what a write should have left, and the system may have derived other fields from that. */
  isPredicted?: boolean;
}

/** A write as the approver sees it, or a batch's own row. */
export interface WriteRequest {
  arguments?: JsonObject;
  reason?: string;
  before?: Json;
  after?: Json;
  /** The read that shows the record. */
  record?: string;
  /** Names the vault's copy of the arguments, `before` and `after`, if any of them is masked. */
  review?: string;
  /** The unmasked record, as it was read for the preview. */
  print?: RecordPrint;
  /** The session's last write to the record before that read. */
  follows?: string;
  /** The fields to which the write gives a value other than the one that was seen. */
  sets?: string[];
  /** In place of `print`, in change sets journalled before there was one: a hash of the whole. */
  version?: string;
  /** For a planned write or a dry run's: the made-up ids that it holds, or was answered with. */
  placeholders?: Placeholder[];
  /** For a dry run's write: names the vault's copy of what later reads are to show of it. */
  prediction?: string;
  /** For the call that a request names: its rehearsal did not reach the end of the cell. */
  moreMayFollow?: boolean;
  irreversible?: boolean;
  /** Its destinations that nothing vouches for. */
  doubts?: Doubt[];
  /** Marks of the unvouched values that it stores, and of those that its approver has been shown. */
  plants?: string[];
  lifts?: string[];
  /** For an undo's write, and for its batch. */
  undoes?: string[];
  leftAlone?: LeftAlone[];
}

interface NewChunk {
  tenant: string;
  cellId: string;
  place: number;
  bytes: Buffer;
}

/** The content of the journal: each call's request and masked result, sealed for its tenant. */
export class Journal {
  readonly vault: Vault;
  private readonly chunks = new Batches<NewChunk, void>(async (callId, chunks) => {
    const { tenant, cellId } = chunks[0]!;
    await this.blobs.writeChunks(this.db.tenant(tenant), { cellId, callId }, chunks);
    return [];
  });

  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly blobs: Blobs,
  ) {
    this.vault = new Vault(db, keyring);
  }

  sealRequest(tenant: string, callId: string, request: WriteRequest): Buffer {
    return this.keyring.sealJson(tenant, `request ${callId}`, request);
  }

  /** Empty for a read, and for a call whose run was erased. */
  requestOf(
    tenant: string,
    { id, sealedRequest }: Pick<calls.CallRow, 'id' | 'sealedRequest'>,
  ): WriteRequest {
    return sealedRequest ? this.keyring.openJson(tenant, `request ${id}`, sealedRequest) : {};
  }

  sealPrint(tenant: string, callId: string, print: RecordPrint): Buffer {
    return this.keyring.sealJson(tenant, `print ${callId}`, print);
  }

  openPrint(tenant: string, callId: string, sealed: Buffer): RecordPrint {
    return this.keyring.openJson(tenant, `print ${callId}`, sealed);
  }

  sealOutcome(tenant: string, callId: string, outcome: CallOutcome): Buffer {
    return this.keyring.sealJson(tenant, `outcome ${callId}`, outcome);
  }

  /** Nothing if the call has not finished. */
  async outcomeOf(tenant: string, callId: string): Promise<CallOutcome | undefined> {
    const sealed = await calls.sealedOutcome(this.db.tenant(tenant), callId);
    return sealed ? this.keyring.openJson(tenant, `outcome ${callId}`, sealed) : undefined;
  }

  async outcomesOf(tenant: string, callIds: string[]): Promise<Map<string, CallOutcome>> {
    const rows = await calls.sealedOutcomes(this.db.tenant(tenant), callIds);
    return new Map(
      rows.map(({ id, sealedOutcome }) => [
        id,
        this.keyring.openJson(tenant, `outcome ${id}`, sealedOutcome),
      ]),
    );
  }

  /** A call's chunks that arrive during one commit share the next. */
  appendChunk(
    tenant: string,
    { cellId, callId, place }: { cellId: string; callId: string; place: number },
    rowsOrColumns: WrittenOnce,
  ): Promise<void> {
    return this.chunks.add(callId, { tenant, cellId, place, bytes: packRows(rowsOrColumns) });
  }

  async *chunksOf(tenant: string, callId: string, outcome: CallOutcome): AsyncGenerator<Json[]> {
    const count = ('chunks' in outcome && outcome.chunks) || 0;
    for (let place = 0; place < count; place++) yield await this.chunkAt(tenant, callId, place);
  }

  async chunkAt(tenant: string, callId: string, place: number): Promise<Json[]> {
    return unpackRows(
      await this.blobs.read(this.db.tenant(tenant), { kind: 'rows', id: callId, place }),
    );
  }

  uploadOf(tenant: string, id: string): Promise<Buffer> {
    return this.blobs.read(this.db.tenant(tenant), { kind: 'upload', id });
  }

  toChanges(tenant: string, writes: calls.CallRow[]): Change[] {
    const places = new Map(writes.map(({ id, planId }, place) => [planId ?? id, place]));
    return writes.map((write) => {
      const request = this.requestOf(tenant, write);
      const { arguments: args = {}, before, after, placeholders, irreversible, undoes } = request;
      const shown = namePlaceholders({ arguments: args, before, after }, placeholders, places);
      const status = write.state as Change['status'];
      return {
        callId: write.id,
        operation: write.operation,
        ...shown,
        status,
        struck: write.isStruck || undefined,
        irreversible,
        undoes,
        doubts: request.doubts?.map(withoutExcerpt),
      };
    });
  }
}

/** A cell's changes are told to its model, which should not hear an outsider's text a second time. */
function withoutExcerpt({ origin: { excerpt, ...origin }, ...doubt }: Doubt): Doubt {
  return { ...doubt, origin };
}
