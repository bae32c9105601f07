import { Platform1798156800000 } from './1798156800000-platform.js';
import { AuditLog1798156800001 } from './1798156800001-audit-log.js';
import { Durability1798156800002 } from './1798156800002-durability.js';
import { Erasure1798156800003 } from './1798156800003-erasure.js';
import { Webhooks1798156800004 } from './1798156800004-webhooks.js';
import { KeyAttributes1798156800005 } from './1798156800005-key-attributes.js';
import { TokenVault1798156800006 } from './1798156800006-token-vault.js';
import { ConnectorState1798156800007 } from './1798156800007-connector-state.js';
import { Languages1798156800008 } from './1798156800008-languages.js';
import { Subagents1798156800009 } from './1798156800009-subagents.js';
import { Scripts1798156800010 } from './1798156800010-scripts.js';
import { Files1798156800011 } from './1798156800011-files.js';
import { SignIn1798156800012 } from './1798156800012-sign-in.js';
import { AuditSearch1798156800013 } from './1798156800013-audit-search.js';
import { WorkerLibraries1798156800014 } from './1798156800014-worker-libraries.js';
import { Operations1798156800015 } from './1798156800015-operations.js';
import { BatchedAudit1798156800016 } from './1798156800016-batched-audit.js';
import { ScriptBounds1798156800017 } from './1798156800017-script-bounds.js';
import { LearnedFields1798156800018 } from './1798156800018-learned-fields.js';
import { WritePath1798156800019 } from './1798156800019-write-path.js';
import { ScriptSources1798156800020 } from './1798156800020-script-sources.js';
import { Identity1798156800021 } from './1798156800021-identity.js';
import { PlannedWrites1798156800022 } from './1798156800022-planned-writes.js';
import { SealedAtRest1798156800023 } from './1798156800023-sealed-at-rest.js';
import { WholeTrail1798156800024 } from './1798156800024-whole-trail.js';
import { FileBytes1798156800027 } from './1798156800027-file-bytes.js';
import { Undo1798156800035 } from './1798156800035-undo.js';
import { InputRequests1798156800036 } from './1798156800036-input-requests.js';
import { ActingFor1798156800037 } from './1798156800037-acting-for.js';
import { Schedules1798156800038 } from './1798156800038-schedules.js';
import { Strikes1798156800039 } from './1798156800039-strikes.js';
import { SingleUseSessions1798156800045 } from './1798156800045-single-use-sessions.js';
import { PlantedValues1798156800050 } from './1798156800050-planted-values.js';
import { KeyLabels1798156800052 } from './1798156800052-key-labels.js';
import { ObjectStore1798156800056 } from './1798156800056-object-store.js';
import { SteadyPlans1798156800070 } from './1798156800070-steady-plans.js';
import { IndexFormat1798156800075 } from './1798156800075-index-format.js';

/** In order. A released migration never changes: add another. */
export const MIGRATIONS = [
  Platform1798156800000,
  AuditLog1798156800001,
  Durability1798156800002,
  Erasure1798156800003,
  Webhooks1798156800004,
  KeyAttributes1798156800005,
  TokenVault1798156800006,
  ConnectorState1798156800007,
  Languages1798156800008,
  Subagents1798156800009,
  Scripts1798156800010,
  Files1798156800011,
  SignIn1798156800012,
  AuditSearch1798156800013,
  WorkerLibraries1798156800014,
  Operations1798156800015,
  BatchedAudit1798156800016,
  ScriptBounds1798156800017,
  LearnedFields1798156800018,
  WritePath1798156800019,
  ScriptSources1798156800020,
  Identity1798156800021,
  PlannedWrites1798156800022,
  SealedAtRest1798156800023,
  WholeTrail1798156800024,
  FileBytes1798156800027,
  Undo1798156800035,
  InputRequests1798156800036,
  ActingFor1798156800037,
  Schedules1798156800038,
  Strikes1798156800039,
  SingleUseSessions1798156800045,
  PlantedValues1798156800050,
  KeyLabels1798156800052,
  ObjectStore1798156800056,
  SteadyPlans1798156800070,
  IndexFormat1798156800075,
];
