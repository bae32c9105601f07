import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** A worker process. It serves all tenants, and owns its sessions only while its lease lasts. */
@Entity('workers')
export class WorkerEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') driver!: string;
  /** How it enforces a sandbox's limits. */
  @Column('text') limits!: string;
  /** The Python modules that an operator has added to its sandboxes. */
  @Column('text', { array: true, default: [] }) libraries!: string[];
  @Column('timestamptz') leaseUntil!: Date;
}
