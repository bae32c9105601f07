import type { AuditLog } from '@bx/audit';
import { BxError } from '@bx/errors';
import { isJsonObject, type Json } from '@bx/json';
import type { Keyring } from '@bx/keyring';
import { checkMaskedArguments, Masker, Tokenizer } from '@bx/policy';
import type { Peer } from '@bx/rpc';
import { presentFailure } from './call-failure.js';
import { CallRecord } from './call-record.js';
import { callLimit, type CellScope } from './cell-scope.js';
import type { Directory } from './directory.js';
import { releaseList } from './release-list.js';

/** One call, from the socket to the business system and back. */
export class CallPipeline {
  constructor(
    private readonly directory: Directory,
    private readonly audit: AuditLog,
    private readonly keyring: Keyring,
  ) {}

  async call(cell: CellScope, name: string, args: Json, peer: Peer): Promise<Json> {
    const identity = await cell.identify();
    const { rights, limits } = this.directory.rulesFor(identity);
    if (cell.isCutOff(limits.maxCalls)) throw callLimit(limits.maxCalls);

    const record = new CallRecord(this.audit, identity, name, args);
    const masker = new Masker(rights.masks, new Tokenizer(this.keyring, identity.tenant));
    let writeWasSent = false;
    try {
      // Policy
      cell.spendCall(limits.maxCalls);
      if (identity.keyRevoked) throw new BxError('denied', "This cell's API key was revoked.");
      const { operation, connector } = this.directory.find(identity.tenant, name, rights);
      rights.authorize(operation);
      if (!isJsonObject(args)) throw new BxError('invalid_arguments', 'Pass arguments by name.');
      const send = connector.prepare(operation, args);
      checkMaskedArguments(rights.masks, operation.effect, args);

      // The request. A write is recorded first, and is never abandoned halfway.
      if (operation.effect === 'write') {
        await record.intent();
        writeWasSent = true;
      }
      const signal = writeWasSent ? undefined : peer.signal;
      const reply = await send({ ...identity, callId: record.callId, signal });
      if (writeWasSent) cell.sentWrites.push(name);

      // Mask, record, and only then release.
      if (reply.kind === 'list') {
        return await releaseList(reply.pages, { masker, record, peer, maxRows: limits.maxRows });
      }
      const isUnmaskable = reply.kind === 'text' && !rights.masks.isEmpty;
      if (isUnmaskable && !writeWasSent) {
        throw new BxError('denied', `${name} answered with text, which cannot be masked.`);
      }
      const result = isUnmaskable ? null : masker.mask(reply.value);
      await record.succeeded(result, masker.maskedFields);
      return result;
    } catch (error) {
      const failure = presentFailure(error, {
        masker,
        hasMasks: !rights.masks.isEmpty,
        writeWasSent,
      });
      if (failure.code === 'in_doubt') cell.sentWrites.push(`${name} (outcome unknown)`);
      await record.failed(failure).catch((cause: unknown) => {
        throw failure.code === 'in_doubt' ? presentFailure(cause, { writeWasSent }) : cause;
      });
      throw failure;
    }
  }
}
